$ create named d --split 2
$ load named - --key id
id,city,amount,Ab,aB,Größe
1,Oslo,5,1,2,3
2,Bergen,7,1,2,3
3,Oslo,11,1,2,3

SELECT sum(amount) FROM named WHERE city = "Oslo"
----
error: there is no column 'Oslo'
error: put it in single quotes

SELECT SUM(AMOUNT), max(GRÖßE) FROM named N WHERE n.CITY = 'Oslo'
----
16,3

SELECT city FROM named WHERE ROWKEY = '1'
----
Oslo

SELECT CITY, sum(amount) AS Total FROM named GROUP BY City HAVING TOTAL > 1 ORDER BY total
----
Bergen,7
Oslo,16

SELECT sum(amuont) FROM named
----
error: the nearest name is 'd:amount'
error: write d:amuont

SELECT amuont FROM named WHERE rowkey > '9'
----
error: there is no column 'amuont'

SELECT count(d:amuont) FROM named
----
0
note: the nearest name is 'd:amount'

SELECT sum(AB) FROM named
----
error: there is no column 'AB'

SELECT count(VALUE) FROM cells(named) WHERE Qualifier = 'city'
----
3

$ put named 3 d:late x
$ put named 3 d:CITY Paris

SELECT count(late) FROM named WHERE rowkey < '2'
----
0

SELECT count(CITY) FROM named
----
error: some row has a column of just that name; write d:CITY, or city

DELETE FROM named WHERE CITY = 'Oslo'
---- --yes
error: write d:CITY, or city

SELECT `city`, `d`:`amount`, d.amount, named.d.amount AS 'a b' FROM default.`named` LIMIT 1, 2
----
Bergen,7,7,7
Oslo,11,11,11

$ create SALES.T d
$ put SALES.T a d:v 1

SELECT v FROM SALES.T
----
1
