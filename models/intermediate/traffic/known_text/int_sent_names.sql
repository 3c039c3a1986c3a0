-- The other texts that came with pageviews, with who sent them. `ip` is NULL where the client is no
-- witness, or where none is needed.
{{ config(materialized='ephemeral') }}
{%- set rare_fields = {
    'language_variant': 'language_variant',
    'zero_carrier': 'zero_carrier',
    'referer_name': 'referer_host',
    'campaign': 'campaign',
} %}
{%- set sender = 'period_start, ip, software, has_user_agent, is_person, search_engine' %}

-- Nearly all views have software that many networks have. For that software one client in 64 gives
-- enough witnesses, which spares telling millions of clients apart.
with sampled as (

    select distinct
        period_start,
        hour_start,
        software,
        ip
    from {{ ref('int_page_requests') }}
    where request_kind = 'pageview' and agent_type = 'user' and {{ quick_key(['ip']) }} % 64 = 0

),

common_software as (

    select
        period_start,
        software,
        true as is_common
    from sampled
    anti join {{ ref('int_wrong_ips') }} using (hour_start, ip)
    group by period_start, software
    having count(distinct {{ network('ip') }}) >= {{ witnesses_kept() }}

),

views as (

    select
        requests.*,
        requests.agent_type = 'user' and wrong_ips.reason is null as is_person
    from {{ ref('int_page_requests') }} as requests
    left join {{ ref('int_wrong_ips') }} as wrong_ips using (hour_start, ip)
    where requests.request_kind = 'pageview'

),

senders as (

    select distinct
        period_start,
        software,
        {%- for field, column in rare_fields.items() %}
            case when not {{ is_placeholder(column) }} then {{ column }} end as {{ field }},
        {%- endfor %}
        case when not is_person then search_engine end as search_engine,
        is_person,
        user_agent is not null as has_user_agent,
        case
            when not is_person and search_engine is null then null
            when is_common is null or {{ quick_key(['ip']) }} % 64 = 0 then ip
            {%- for column in rare_fields.values() %}
                when not {{ is_placeholder(column) }} then ip
            {%- endfor %}
        end as ip
    from views
    left join common_software using (period_start, software)

),

-- Few kinds of software are sent by many clients, so each is taken apart only once.
software_names as (

    select
        software,
        fields.field,
        case fields.field
            {%- for field in packed_fields('software') %}
                when '{{ field }}' then {{ unpacked('software', field) }}
            {%- endfor %}
            else software
        end as text
    from (select distinct software from senders) as packs
    cross join ({{ one_column(['software'] + packed_fields('software')) }}) as fields (field)

),

named as (

    select
        {{ sender }},
        names.field,
        names.text,
        is_person and names.field != 'software'
        and not {{ is_short_version('names.field', 'names.text') }} as is_witness
    from senders
    inner join software_names as names using (software)
    {%- for field in rare_fields %}
        union all
        select
            {{ sender }},
            '{{ field }}' as field,
            {{ field }} as text,
            {{ 'true' if field == 'campaign' else 'is_person' }} as is_witness
        from senders
    {%- endfor %}

)

select distinct
    period_start,
    field,
    '-' as project,
    text,
    false as is_listed,
    case when is_witness then ip end as ip,
    case
        when is_person and {{ needs_kinds_of_software('field') }}
            then {{ software_kind('has_user_agent') }}
    end as software_kind,
    case when is_witness then search_engine end as search_engine,
    0 as request_count
from named
where not {{ is_placeholder('text') }}
