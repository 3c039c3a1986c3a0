{#- Fails for each text that no verdict of its period lets show. -#}
{% test text_is_known(model, columns, among='true') %}

-- A path is known under the host that was asked for, which may itself be hidden.
with known as (

    select distinct
        period_start,
        field,
        if(hosts.is_hidden, 'Redacted', project) as project,
        shown_as as text
    from {{ ref('int_known_text') }} as verdicts
    cross join (values (false), (true)) as hosts (is_hidden)
    where field in ('{{ columns.values() | unique | join("', '") }}') and shown_as != 'Redacted'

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
