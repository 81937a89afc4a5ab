title: Seasonality investigator
aliases: [seasonality analysis, seasonality]
summary: The pattern through the year and the week.
parts:
  - {analysis: show_seasonality}
