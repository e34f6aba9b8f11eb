format: 1
name: retrieval_relevance
kind: scale
about: knowledge_base
en:
  question: >-
    The subject is a knowledge base. How well do the passages retrieved from it serve the user's question?
    Judge the passages, not the answer.
  levels:
    5: The passages hold everything needed, and the first one is relevant.
    4: The passages hold everything needed, but the first one is not relevant.
    3: The passages hold only a part of what is needed.
    2: The passages are on the topic, but hold nothing that answers the question.
    1: The passages are off the topic, or there are none.
zh:
  question: 评判对象是一个知识库。从中检索到的段落对回答用户的问题有多大帮助？只评段落，不评回答。
  levels:
    5: 段落包含所需的全部信息，且第一段就相关。
    4: 段落包含所需的全部信息，但第一段不相关。
    3: 段落只包含所需信息的一部分。
    2: 段落与话题有关，但没有能回答问题的内容。
    1: 段落与话题无关，或没有检索到段落。
