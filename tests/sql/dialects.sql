$ create visits d --split 2
$ load visits - --key v
at,v,day,none
2024-01-05T20:00:00Z,1,2024-02-29,
2024-01-05T03:00:00Z,2,2024-01-31,
2024-01-05T20:00:00.500Z,4,2024-01-15,

SELECT CAST(at AT TIME ZONE 'Asia/Shanghai' AS DATE), sum(v) FROM visits GROUP BY 1
----
2024-01-05,2
2024-01-06,5

SELECT day + INTERVAL '5 minutes' * floor(v / 2) FROM visits WHERE v = 4
----
2024-01-15 00:10:00

SELECT to_date(from_utc_timestamp(at, 'GMT+8')), date(convert_tz(at, '+00:00', 'asia/shanghai')), sum(v)
FROM visits GROUP BY 1, 2
----
2024-01-05,2024-01-05,2
2024-01-06,2024-01-06,5

SELECT sum(v) FROM visits WHERE at BETWEEN '2024-01-05 00:00:00' AND '2024-01-05 23:59:59'
----
7

SELECT '2024-01-05T20:00Z' AT TIME ZONE '-05:30', to_utc_timestamp('2024-07-01 12:00', 'PST'),
  strptime('20:00+0100 2024-01-05', '%H:%M%z %F') AT TIME ZONE 'utc' FROM visits LIMIT 1
----
2024-01-05 14:30:00,2024-07-01 19:00:00,2024-01-05 19:00:00

SELECT nvl(none, 'x'), if(v > 1, 'y', 'n'), if(v - 1, 'y', 'n'), none <=> NULL, v DIV 2, v MOD 2,
  at RLIKE '^2024', at NOT REGEXP '03:', !(v = 1) && true, ~v + 1, 1 << v | 1, CAST(v AS SIGNED INTEGER),
  CAST(v AS CHAR), CONVERT(at, DATETIME)
FROM visits OFFSET 1 ROW FETCH NEXT 1 ROWS ONLY
----
x,y,y,true,1,0,true,false,true,-2,5,2,2,2024-01-05 03:00:00

SELECT sum(v > 1), count_if(v > 2), ndv(v), percentile(v, 0.5) FROM visits
----
2,1,3,2

SELECT date_add(day, INTERVAL v DAY), day - INTERVAL -1 MONTH, at + INTERVAL (v + 1) HOURS,
  days_add(day, 2), timestampadd(WEEK, v, day), current_date() = curdate(),
  unix_timestamp() = epoch_seconds(current_timestamp())
FROM visits FETCH FIRST ROW ONLY
----
2024-03-01,2024-03-29,2024-01-05 22:00:00+00,2024-03-02,2024-03-07,true,true

SELECT date_format(at, 'yyyy-MM-dd''T''HH:mm:ss.SSS'), date_format(at, '%e %M %Y %l:%i %p'),
  to_timestamp('5/1/2024 8:05 PM', 'd/M/yyyy h:mm a'),
  to_date('2024-01-05 20', 'yyyy-MM-dd HH', 'Asia/Tokyo'), round(at, 'DAY'), ceil(at, 'HOUR')
FROM visits WHERE v = 4
----
2024-01-05T20:00:00.500,5 January 2024 8:00 PM,2024-01-05 20:05:00,2024-01-05 11:00:00+00,2024-01-06 00:00:00+00,2024-01-05 21:00:00+00

SELECT add_months(day, 1) FROM visits WHERE v > 1
----
2024-02-29
2024-02-15

SELECT add_months(day, 1) FROM visits
----
error: row '1', column d:day: dialects disagree on add_months()

$ create offsets d
$ load offsets - --type given=text
at,given
2024-10-27 02:10:00+01:00,2024-10-27 02:10:00+01:00
2024-10-27 02:30:00+02:00,

SELECT at FROM offsets ORDER BY at
----
2024-10-27 00:30:00+00
2024-10-27 01:10:00+00

SELECT given AT TIME ZONE 'Europe/Paris' FROM offsets
----
error: has an offset, so it is an instant
