SELECT rubric, rubric_version, text FROM rubric_versions FINAL
