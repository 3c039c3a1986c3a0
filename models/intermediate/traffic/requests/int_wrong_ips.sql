-- One row for each IP and hour that looks like a gateway or a script, not like one reader.
select
    *,
    {{ release_number('int_released_views') }} as release
from ({{ wrong_ips(ref('stg_webrequests')) }}) as wrong
