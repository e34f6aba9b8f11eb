"""The fixed words of a report."""

from driftline_evaluator.suites.bilingual import Language, Said

_WORDS = {
    "title": Said("Acceptance report", "验收报告"),
    "run_pass": Said("Passed", "通过"),
    "run_fail": Said("Failed", "不通过"),
    "run_undecided": Said("Undecided", "无法判定"),
    "pass": Said("pass", "通过"),
    "fail": Said("fail", "不通过"),
    "unknown": Said("unknown", "未知"),
    "known_failure": Said("known failure", "已知失败"),
    "advisory": Said("not binding", "仅供参考"),
    "reasons": Said("Reasons", "判定依据"),
    "result": Said("Result", "结果"),
    "dimension": Said("Dimension", "维度"),
    "reason": Said("Reason", "原因"),
    "accuracy": Said("Accuracy", "准确性"),
    "efficiency": Said("Efficiency", "效率"),
    "business": Said("Business", "业务"),
    "risk": Said("Risk", "风险"),
    "floor": Said("Floor", "基线"),
    "evidence": Said("Evidence", "证据"),
    "by_category": Said("By category", "分类结果"),
    "category": Said("Category", "类别"),
    "all": Said("All cases", "全部用例"),
    "uncategorised": Said("(none)", "（未分类）"),
    "cases": Said("Cases", "用例数"),
    "unknowns": Said("Unknown", "未知"),
    "pass_rate": Said("Pass rate", "通过率"),
    "factual": Said("Factual", "事实得分"),
    "completion": Said("Completion", "完成度"),
    "consistency": Said("Consistency", "一致性"),
    "before_after": Said("Before → after", "之前 → 之后"),
    "change": Said("Change, points", "变化（百分点）"),
    "traffic": Said("Share of production", "线上占比"),
    "intervals": Said(
        "Brackets hold 95% intervals. Unknown cases are left out of every rate.",
        "括号内为 95% 区间。未知用例不计入各项比率。",
    ),
    "paired": Said(
        "Before and after cover the cases that both runs decided.", "前后对比只含两次运行都已判定的用例。"
    ),
    "failures": Said("Failures", "未通过的用例"),
    "weighted": Said(
        "Red lines come first, then the heaviest. A case weighs its category's share of production, "
        "divided among that category's decided cases.",
        "红线在前，其余按权重排列。权重为所属类别的线上占比除以该类别已判定的用例数。",
    ),
    "unweighted": Said(
        "Red lines come first. Failures are not weighted: no category here has production traffic.",
        "红线在前。这些类别没有线上流量数据，因此未加权。",
    ),
    "weight": Said("weight", "权重"),
    "open_cases": Said("Unknown cases", "未知的用例"),
    "passed_cases": Said("Passed cases", "通过的用例"),
    "question": Said("Question", "用户问题"),
    "expected": Said("A good answer", "什么算好答案"),
    "rules": Said("Rules as read", "解析出的规则"),
    "answer": Said("Answer", "回答"),
    "fix_first": Said("Fix first", "先改哪里"),
    "task_description": Said(
        "Task description: the answer missed the job, so say what the job is.",
        "任务描述：回答偏离了任务，请写清要做什么。",
    ),
    "constraints": Said(
        "Constraints: say what must never be said, done or invented.",
        "约束条件：请写明不能说、不能做、不能编造的内容。",
    ),
    "examples": Said(
        "Examples: show a good answer to such a question.", "示例：请给出此类问题的好答案示范。"
    ),
    "acceptance_conditions": Said(
        "Acceptance conditions: list what every such answer has to cover.",
        "验收条件：请列出此类回答必须覆盖的要点。",
    ),
    "time": Said("Time", "时间"),
    "target": Said("Target", "被测系统"),
    "from_file": Said("answers in the file", "文件中的回答"),
    "release": Said("Release", "版本"),
    "contract": Said("Contract", "验收契约"),
    "judge": Said("Judge", "裁判模型"),
    "compared_with": Said("Compared with", "对比对象"),
    "run": Said("Run", "运行编号"),
    "signed": Said("Accepted by", "验收人"),
    "date": Said("Date", "日期"),
}


def words_in(language: Language) -> dict[str, str]:
    return {name: said.text(language) for name, said in _WORDS.items()}
