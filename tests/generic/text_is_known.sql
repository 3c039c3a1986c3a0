{#- Fails for each text that no verdict of its period lets show. -#}
{% test text_is_known(model, columns, among='true') %}

with verdicts as (

    select distinct period_start, field, project, shown_as
    from {{ ref('int_known_text') }}
    where field in ('project', '{{ columns.values() | unique | join("', '") }}') and shown_as != 'Redacted'

),

-- A path is known under the host that was asked for, which may itself be hidden.
known as (

    select
        verdicts.period_start,
        verdicts.field,
        if(verdicts.field = 'path', coalesce(hosts.shown_as, 'Redacted'), '-') as project,
        verdicts.shown_as as text
    from verdicts
    left join (select period_start, shown_as from verdicts where field = 'project') as hosts
        on verdicts.period_start = hosts.period_start and verdicts.project = hosts.shown_as

),

shown as (

    {%- for column, field in columns.items() %}
    select distinct
        period_start,
        '{{ field }}' as field,
        {{ 'project' if field == 'path' else "'-'" }} as project,
        {{ column }} as text
    from {{ model }}
    where ({{ among }}) and {{ column }} != 'Redacted' and not {{ datadiet.is_placeholder(column) }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}

)

select period_start, field
from shown
anti join known using (period_start, field, project, text)

{% endtest %}
