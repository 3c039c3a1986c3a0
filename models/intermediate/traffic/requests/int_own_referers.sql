-- One row for each period and referrer that is a page of the site itself, where the log has no host
-- to say so. A host is the site's own if most clients that cite it prove that, by loading a
-- stylesheet from it or by citing a page that the site has. A bare host proves nothing either way.
{%- set home_id = digest("'/'") %}

with titles as (

    select distinct
        period_start,
        page_title
    from {{ ref('stg_webrequests') }}
    where not is_refined and project = 'site' and request_kind = 'pageview'

),

citations as (

    select distinct
        period_start,
        referer_host,
        referer_page_id,
        ip
    from {{ ref('stg_webrequests') }}
    where
        not is_refined and project = 'site'
        and referer_host is not null and request_kind != 'malformed'

),

periods as (

    select distinct period_start from citations

),

-- Each period is judged by itself and the 24 hours before it, however many were loaded at once.
pages as (

    select
        periods.period_start,
        {{ digest('titles.page_title') }} as referer_page_id,
        titles.page_title as referer_path
    from titles
    inner join periods
        on
            titles.period_start >= periods.period_start - interval 24 hours
            and titles.period_start <= periods.period_start
    group by periods.period_start, titles.page_title

),

voters as (

    select
        period_start,
        citations.referer_host,
        min(case
            when referer_page_id = {{ home_id }} then null
            when referer_page_id is null or pages.referer_path is not null then 1
            else -1
        end) as vote
    from citations
    left join pages using (period_start, referer_page_id)
    group by period_start, citations.referer_host, citations.ip

),

votes as (

    select
        period_start,
        referer_host,
        sum(sum(vote)) over (
            partition by referer_host
            order by {{ hours_since_1970('period_start') }}
            range between 24 preceding and current row
        ) as majority
    from voters
    group by period_start, referer_host

)

select distinct
    period_start,
    referer_host,
    referer_page_id,
    pages.referer_path
from citations
inner join votes using (period_start, referer_host)
left join pages using (period_start, referer_page_id)
where votes.majority > 0 and referer_page_id is not null
