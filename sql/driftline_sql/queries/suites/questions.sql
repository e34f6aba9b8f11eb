SELECT leftUTF8(question, 500) AS question FROM suite_cases FINAL WHERE NOT deleted AND NOT proposed LIMIT 20000
