-- One row for each period and client that one of the rate rules takes in any hour of it. An hour is
-- judged with the 23 before it. Wikimedia scores redirects too, apart from pageviews.
{%- set is_wikimedia = var('site') == 'wikimedia' %}
{%- set diff_readers = ref('int_diff_readers') %}
{%- set is_scored = "request_kind != 'other' and not contains(coalesce(user_agent, ''), 'weblight')"
    if is_wikimedia else "request_kind = 'pageview'" %}

-- No rule takes a client with fewer, which spares looking at the hours of nearly all.
with candidates as (

    select client_id from {{ ref('int_described_requests') }}
    where client_id is not null and request_kind != 'other'
    group by client_id
    having count(*) >= 10

),

hours as (

    select
        period_start,
        hour_start,
        client_id,
        request_kind,
        count(*) as request_count,
        min(requested_at) as first_at,
        max(requested_at) as last_at,
        count(case when sent_no_cookies then 1 end) as cookieless_count,
        {{ 'count(distinct page_title)' if is_wikimedia else '0' }} as title_count,
        {{ 'max(length(user_agent))' if is_wikimedia else '0' }} as agent_length
    from {{ ref('int_described_requests') }}
    where {{ is_scored }} and client_id in (select candidates.client_id from candidates)
    group by period_start, hour_start, client_id, request_kind

),

days as (

    select
        period_start,
        client_id,
        cast(sum(request_count) over last_day as int) as request_count,
        min(first_at) over last_day as first_at,
        last_at,
        sum(cookieless_count) over last_day as cookieless_count,
        sum(title_count) over last_day as title_count,
        agent_length
    from hours
    window last_day as (
        partition by client_id, request_kind
        order by {{ hours_since_1970('hour_start') }} range between 23 preceding and current row
    )

),

judged as (

    select
        period_start,
        client_id,
        case
            when request_count < 10 then null
            when request_count > 800 then 'too_many'
            when last_at > first_at and last_at <= first_at + request_count * interval 2 seconds
                then 'too_fast'
            {%- if is_wikimedia %}
                when cookieless_count > 10 and request_count > 100 and title_count * 5 < request_count
                    then 'few_pages'
                when agent_length not between 25 and 400 then 'odd_agent'
            {%- endif %}
        end as rule
    from days
    {%- if is_wikimedia %}

        union all

        select * from {{ diff_readers }}
    {%- endif %}

)

select
    period_start,
    client_id,
    max(rule) as rule
from judged
where rule is not null
group by period_start, client_id
