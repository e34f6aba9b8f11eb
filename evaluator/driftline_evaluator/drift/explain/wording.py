"""What alerts say, in English and Chinese."""

from dataclasses import dataclass

from driftline_evaluator.drift.alert import Cause, Direction, Kind
from driftline_evaluator.metrics.figures import FIGURES


@dataclass(frozen=True)
class FigureName:
    title: str
    title_zh: str
    unit: str = "share"


_OWN_FIGURES = {
    "category_share": FigureName("Share of tasks", "任务占比"),
    "topic_share": FigureName("Share of questions", "问题占比"),
    "answer_chars": FigureName("Answer length", "回答长度", "count"),
    "tool_calls_per_task": FigureName("Tool calls per task", "每任务工具调用次数", "count"),
    "tool_success_rate": FigureName("Tool success rate", "工具成功率"),
    "parameter_correctness": FigureName("Parameter correctness", "参数正确率"),
    "tool_latency_ms": FigureName("Tool latency", "工具延迟", "ms"),
    "result_use_rate": FigureName("Results used", "结果采用率"),
    "hit_rate": FigureName("Hit rate", "命中率"),
    "mrr": FigureName("MRR", "MRR", "count"),
    "ndcg": FigureName("nDCG", "nDCG", "count"),
    "adherence": FigureName("Skill adherence", "Skill 遵循度"),
    "selection_precision": FigureName("Skill selection precision", "Skill 选用准确率"),
    "implicit_use_rate": FigureName("Implicit Skill use", "Skill 隐式使用率"),
}
_DIMENSIONS_ZH = {"app": "应用", "model": "模型", "category": "类别", "asset": "资产", "topic": "话题"}
_KINDS: dict[Kind, tuple[str, str]] = {
    "model_drift": ("model drift", "模型漂移"),
    "prompt_or_tool_change": ("prompt or tool change", "提示词或工具变更"),
    "data_drift": ("data drift", "数据漂移"),
    "knowledge_base_update": ("knowledge-base update", "知识库更新"),
    "measurement_change": ("measurement change", "测量方式变化"),
    "tool_failure": ("failing tool", "工具故障"),
    "red_line": ("red line", "红线"),
    "traffic_stopped": ("traffic stopped", "流量中断"),
    "spool_drops": ("recording gap", "记录丢失"),
    "judge_failing": ("judge failing", "裁判模型故障"),
}
_TRAITS: dict[str, tuple[Kind, str, str]] = {
    "model": ("model_drift", "the served model", "实际模型"),
    "fingerprint": ("model_drift", "the model's fingerprint", "模型指纹"),
    "prompt": ("prompt_or_tool_change", "the system prompt", "系统提示词"),
    "tools": ("prompt_or_tool_change", "the tool schemas", "工具定义"),
    "release": ("prompt_or_tool_change", "the release", "发布版本"),
    "judge": ("measurement_change", "the judge or rubric for success", "成功率的裁判模型或评分标准"),
    "claims_judge": (
        "measurement_change",
        "the judge or rubric for faithfulness",
        "忠实度的裁判模型或评分标准",
    ),
}
HASHED_TRAITS = ("prompt", "tools")


def figure_name(metric: str) -> FigureName:
    if metric in _OWN_FIGURES:
        return _OWN_FIGURES[metric]
    return FigureName(FIGURES[metric].title, FIGURES[metric].title_zh, FIGURES[metric].unit)


def show(metric: str, value: float | None) -> str:
    if value is None:
        return "?"
    unit = figure_name(metric).unit
    if unit == "share":
        return f"{value:.1%}"
    number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return {"usd": f"${number}", "seconds": f"{number} s", "ms": f"{number} ms"}.get(unit, number)


def titles(
    metric: str, dimension: str, name: str, direction: Direction, before: float | None, after: float | None
) -> tuple[str, str]:
    figure, old, new = figure_name(metric), show(metric, before), show(metric, after)
    verb, verb_zh = ("rose", "升至") if direction == "up" else ("fell", "降至")
    if dimension == "all":
        where = where_zh = ""
    elif dimension == "asset" and metric not in _OWN_FIGURES:
        where, where_zh = f" of tasks that use “{name}”", f"使用“{name}”的任务的"
    elif name:
        where, where_zh = f" for {dimension} “{name}”", f"{_DIMENSIONS_ZH[dimension]}“{name}”的"
    else:
        where, where_zh = f" outside the watched {dimension} slices", f"其他{_DIMENSIONS_ZH[dimension]}的"
    return (
        f"{figure.title}{where} {verb} from {old} to {new}",
        f"{where_zh}{figure.title_zh}从 {old} {verb_zh} {new}",
    )


def cause(kind: Kind, text: str, text_zh: str, trait: str = "", old: str = "", new: str = "") -> Cause:
    label, label_zh = _KINDS[kind]
    return Cause(kind, f"{label}: {text}", f"{label_zh}：{text_zh}", trait, old, new)


def trait_changed(trait: str, old: str, new: str) -> Cause:
    kind, name, name_zh = _TRAITS[trait]
    was, now = (each[:8] if trait in HASHED_TRAITS else each for each in (old or "none", new or "none"))
    return cause(
        kind, f"{name} changed from {was} to {now}", f"{name_zh}由 {was} 变为 {now}", trait, old, new
    )


def passages_changed(count: int, share: float) -> Cause:
    return cause(
        "knowledge_base_update",
        f"passages that made up {share:.0%} of those retrieved ({count} in all) gave way to new ones",
        f"{count} 个段落（占检索结果的 {share:.0%}）被新段落取代",
        "passage",
    )


def mix_moved(category: str, before: float | None, after: float | None) -> Cause:
    old, new = show("category_share", before), show("category_share", after)
    return cause(
        "data_drift",
        f"the mix of categories moved; “{category}” went from {old} to {new} of tasks",
        f"类别构成变化，“{category}”的任务占比由 {old} 变为 {new}",
        "category",
        new=category,
    )


def topic_moved(topic: str, before: float | None, after: float | None) -> Cause:
    old, new = show("topic_share", before), show("topic_share", after)
    which, which_zh = ("new topic", "新话题") if (before or 0) < 0.005 else ("topic", "话题")
    return cause(
        "data_drift",
        f"the {which} “{topic}” went from {old} to {new} of questions",
        f"{which_zh}“{topic}”的问题占比由 {old} 变为 {new}",
        "topic",
        new=topic,
    )


def tool_failing(tool: str, before: float | None, after: float | None) -> Cause:
    old, new = show("tool_success_rate", before), show("tool_success_rate", after)
    text = f"{tool} succeeds on {new} of its calls, down from {old}"
    return cause("tool_failure", text, f"{tool} 的调用成功率由 {old} 降至 {new}", "asset", new=tool)


def asset_changed(kind: Kind, asset: str) -> Cause:
    text = f"{asset} itself seems to behave differently; no recorded change accounts for it"
    return cause(kind, text, f"{asset} 本身的表现似乎变了；没有已记录的变更能够解释", "asset", new=asset)


def unknowns_moved(before: float | None, after: float | None) -> Cause:
    old, new = show("unknown_rate", before), show("unknown_rate", after)
    return cause(
        "measurement_change",
        f"unknown outcomes went from {old} to {new} of tasks, which says nothing of the product",
        f"结果未知的任务占比由 {old} 变为 {new}，这不代表产品本身有变化",
    )


def same_name(model: str) -> Cause:
    name = f" ({model})" if model else ""
    return cause(
        "model_drift",
        f"behaviour changed under the same model name{name}; no recorded change accounts for it",
        f"模型名称{name}未变，但行为已改变；没有已记录的变更能够解释",
        "behaviour",
        model,
        model,
    )
