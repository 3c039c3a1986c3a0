-- One row for each page that enough people viewed for its title to say nothing about one of them.
select
    period_start,
    project,
    page_title
from {{ ref('int_reader_views') }}
where
    agent_type != 'spider'
    and not {{ is_public_page('page_title', var('site') == 'wikimedia') }}
group by period_start, project, page_title
having count(distinct ip) >= {{ var('min_page_ips') }}
