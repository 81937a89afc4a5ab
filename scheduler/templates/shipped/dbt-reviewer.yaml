title: dbt reviewer
aliases: [dbt review]
summary: Failures and slow models in dbt's last run, and models without tests or descriptions.
parts:
  - {analysis: review_dbt, of: nothing}
