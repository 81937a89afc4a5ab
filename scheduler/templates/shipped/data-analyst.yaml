title: Data analyst
aliases: [analyst]
summary: The model looks into the data afresh, and reports what matters. Needs a model.
prompt: |
  Act as our data analyst. Compare the main metrics for last week with the week before, find what drove the largest
  change, and look for anomalies. Report the three things that most deserve attention, each with its figure and period.
  If the data cannot answer something, say what is missing.
