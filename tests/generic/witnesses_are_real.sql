{#-
    Fails for each witness of known text that is not true of a stored request: one from that address
    with that text and kind of software, by a person or by that search engine's crawler.
-#}
{% test witnesses_are_real(model) %}

{%- set client = 'period_start, ip, agent_type, search_engine, software, user_agent' %}
{%- set names = {'language_variant': 'language_variant', 'zero_carrier': 'zero_carrier',
    'referer_name': 'referer_host', 'campaign': 'campaign'} %}
{%- for name in packed_fields('software') %}{% do names.update({name: unpacked('software', name)}) %}{% endfor %}

with witnesses as (

    select period_start, field, project, text, ip, software_kind, search_engine
    from {{ model }}
    where network is not null

),

sent as (

    select
        {{ client }},
        fields.field,
        if(fields.field = 'path', project, '-') as project,
        if(fields.field = 'path', path, project) as text
    from {{ ref('int_requests') }} as requests
    semi join (select * from witnesses where field in ('project', 'path')) as witnesses
        using (period_start, ip)
    cross join (values ('project'), ('path')) as fields (field)

    union all

    select
        {{ client }},
        fields.field,
        '-' as project,
        case fields.field
            {%- for field, value in names.items() %}
            when '{{ field }}' then {{ value }}
            {%- endfor %}
        end as text
    from {{ ref('int_page_requests') }} as requests
    semi join witnesses using (period_start, ip)
    cross join (values ('{{ names | join("'), ('") }}')) as fields (field)

)

select period_start, field
from witnesses
anti join (select *, {{ software_kind() }} as software_kind from sent) as sent
    on
        {%- for column in ['period_start', 'field', 'project', 'text', 'ip'] %}
        witnesses.{{ column }} = sent.{{ column }} and
        {%- endfor %}
        coalesce(witnesses.search_engine, 'user') = if(sent.agent_type = 'user', 'user', sent.search_engine)
        and (witnesses.software_kind is null or witnesses.software_kind = sent.software_kind)

{% endtest %}
