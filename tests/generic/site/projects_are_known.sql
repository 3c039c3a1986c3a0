{#- Fails for each project that shows on a day none of whose releases knew it. -#}
{% test projects_are_known(model) %}

select day
from {{ model }}
semi join ({{ datadiet.wholly_held_days() }}) as held_days using (day)
anti join (
    select cast(period_start as date) as day, shown_as as project
    from {{ ref('int_known_text') }}
    where field = 'project'
) as known using (day, project)
where project != 'Redacted'

{% endtest %}
