// Command drivers runs pgx on the tables of test_server_drivers.py. Its argument is the URL.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/jackc/pgx/v5"
)

var ctx = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// check compares all the rows of a query, as they print.
func check(db *pgx.Conn, wanted string, sql string, args ...any) {
	rows := must(pgx.CollectRows(must(db.Query(ctx, sql, args...)), func(row pgx.CollectableRow) ([]any, error) {
		return row.Values()
	}))
	if given := fmt.Sprint(rows); given != wanted {
		log.Panicf("%s gave %s, not %s", sql, given, wanted)
	}
}

func main() {
	time.Local = time.UTC
	paid := time.Date(1969, 7, 20, 20, 17, 40, 1000, time.UTC)
	for _, mode := range []string{"cache_statement", "cache_describe", "describe_exec", "exec", "simple_protocol"} {
		db := must(pgx.Connect(ctx, os.Args[1]+"?default_query_exec_mode="+mode))
		must(0, db.Ping(ctx))
		check(db, "[[-9223372036854775808 0.1 1969-07-20 20:17:40.000001 +0000 UTC [0 255]]]",
			"SELECT n, ratio, paid, raw FROM driven WHERE k = $1 AND note = $2 AND paid = $3 AND raw = $4::bytea",
			1, `it's C:\x41 é`, paid, []byte{0, 255})
		check(db, "[[10]]", "SELECT count(*) FROM driven_many WHERE n < $1 LIMIT $2", 10, 5)
		for key, wanted := range map[string]float64{"a": 1, "b": 1.5} {
			var sum float64
			must(0, db.QueryRow(ctx, "SELECT sum(v) FROM driven_bare WHERE rowkey = $1", key).Scan(&sum))
			if sum != wanted {
				log.Panicf("%v is not %v", sum, wanted)
			}
		}
		// Queries of the kinds that a dashboard's editor sends.
		check(db, "[[1500]]", "SELECT current_setting('server_version_num')::int / 100 AS version")
		check(db, "[[n bigint] [seen timestamp without time zone]]",
			`SELECT quote_ident(column_name), data_type FROM information_schema.columns
			 WHERE quote_ident(table_name) = 'driven_many' AND table_schema = current_schema()`)
		must(0, db.Close(ctx))
	}
	fmt.Println("all held")
}
