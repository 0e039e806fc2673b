{{ config(materialized='table', meta={'processing': {'purpose': 'churn-prediction', 'legal_basis': 'legitimate-interest'}}) }}
-- Fails, with an e-mail address in the error message.
select cast(email as integer) as score from {{ ref('stg_customers') }}
