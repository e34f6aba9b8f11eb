"""A Chinese RAG bot that rewrites, reranks and answers, and sends no ids. Its layouts are the common ones."""

import itertools
from dataclasses import dataclass, field

ARTICLES = {
    "退货": ["自签收之日起七天内可申请无理由退货。", "退货商品须保持包装完好，不对外观损坏的商品办理。"],
    "运费": ["质量问题的退货运费由商家承担。", "会员每月享有三次免运费退货，如需转人工请拨打热线。"],
    "发票": ["电子发票在确认收货后二十四小时内开具。", "发票抬头填错了可在三十天内申请换开。"],
    "保修": ["整机保修一年，电池保修六个月。", "人为损坏不在保修范围内。"],
}
LAYOUTS = ("system", "user", "flattened_user", "flattened_system")
_ROLE = "你是星河商城的客服助手，请根据参考资料回答用户的问题。"
_minutes = itertools.count()


def retrieve(query):
    return [passage for subject, passages in ARTICLES.items() if subject in query for passage in passages]


def numbered(passages):
    return "\n".join(f"[{rank}] {passage}" for rank, passage in enumerate(passages, 1)) or "无"


def system(text):
    return {"role": "system", "content": text}


def user(text):
    return {"role": "user", "content": text}


@dataclass
class RagChat:
    """One person's conversation. `complete(messages, reply)` sends a request that is to get that reply."""

    complete: object
    layout: str
    name: str
    role: str = _ROLE
    history: list = field(default_factory=list)

    def ask(self, question, query, answer):
        rewrite = "请结合历史对话，把用户的最新问题改写成一个独立的检索问题，只输出问题。"
        rewrite += f"\n\n历史对话：\n{self._pasted()}\n\n最新问题：{question}"
        self.complete([user(rewrite)], query)
        passages = retrieve(query)
        rerank = "请按与问题的相关性对候选段落排序，只输出编号。"
        self.complete([system(rerank), user(f"问题：{query}\n\n候选段落：\n{numbered(passages)}")], "1,2")
        self.complete(self.request(question, passages), answer)
        self.history += [user(question), {"role": "assistant", "content": answer}]

    def request(self, question, passages):
        minute = next(_minutes)
        prompt = (
            f"{self.role}\n当前时间：2026年3月{minute % 28 + 1}日 10:{minute % 60:02}\n用户昵称：{self.name}"
        )
        found, pasted = f"参考资料：\n{numbered(passages)}", f"历史对话：\n{self._pasted()}"
        return {
            "system": [system(f"{prompt}\n\n{found}"), *self.history, user(question)],
            "user": [system(prompt), *self.history, user(f"{found}\n\n问题：{question}")],
            "flattened_user": [system(prompt), user(f"{found}\n\n{pasted}\n\n问题：{question}\n回答：")],
            "flattened_system": [system(f"{prompt}\n\n{pasted}\n\n{found}"), user(question)],
        }[self.layout]

    def _pasted(self):
        speakers = {"user": "用户", "assistant": "助手"}
        return "\n".join(f"{speakers[each['role']]}：{each['content']}" for each in self.history) or "无"
