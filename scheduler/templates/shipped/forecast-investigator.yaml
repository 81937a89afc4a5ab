title: Forecast investigator
aliases: [forecast]
summary: The next eight weeks, with a range from past errors.
parts:
  - {analysis: forecast_metric}
