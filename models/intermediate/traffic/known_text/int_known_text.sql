-- Each text of a release with what it shows as, and the witnesses that later periods count too.
{%- set names = packed_fields('software') %}

with sightings as (

    select * from {{ ref('int_sightings') }}

),

packs as (

    select
        period_start,
        text as software
    from sightings
    where field = 'software'

),

software_names as (

    select
        packs.period_start,
        packs.software,
        fields.field,
        case fields.field
            {%- for name in names %}
                when '{{ name }}' then {{ unpacked('software', name) }}
            {%- endfor %}
        end as text
    from packs
    cross join ({{ one_column(names) }}) as fields (field)

),

shown_names as (

    select
        period_start,
        software,
        field,
        coalesce(shown_as, if({{ is_placeholder('text') }}, text, 'Redacted')) as shown
    from software_names
    left join {{ ref('int_verdicts') }} using (period_start, field, text)

),

software_fields as (

    select
        {%- for name in names %}
            max(case when field = '{{ name }}' then shown end) as {{ name }},
        {%- endfor %}
        period_start,
        software
    from shown_names
    group by period_start, software

),

verdicts as (

    select * from {{ ref('int_verdicts') }}
    union all
    select
        period_start,
        'software' as field,
        '-' as project,
        software as text,
        concat_ws(
            chr(31),
            {%- for name in names %}
                {{ hidden_with_parents(name) }}{{ ',' if not loop.last }}
            {%- endfor %}
        ) as shown_as,
        null as known_by
    from software_fields

),

periods as (

    select period_start from sightings
    union distinct
    select period_start from {{ source('evidence', 'known_text') }}

),

windows as (

    select
        periods.period_start,
        cast(count(*) as int) as evidence_periods
    from periods
    inner join periods as earlier
        on {{ is_in_window('earlier.period_start', 'periods.period_start') }}
    group by periods.period_start

)

select
    period_start,
    {{ release_number('int_known_text') }} as release,
    field,
    project,
    text,
    coalesce(verdicts.shown_as, 'Redacted') as shown_as,
    verdicts.known_by,
    sightings.ip,
    sightings.network,
    sightings.software_kind,
    sightings.search_engine,
    sightings.request_count,
    windows.evidence_periods,
    {{ evidence_days() }} as evidence_days,
    cast({{ var('min_page_ips') }} as int) as min_page_ips
from sightings
left join verdicts using (period_start, field, project, text)
inner join windows using (period_start)
