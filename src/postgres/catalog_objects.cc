#include "postgres/catalog_objects.h"

#include <algorithm>
#include <array>

namespace harrow::postgres {
namespace {

// In an empty table, a column is a number unless it has :t for text, :b for a boolean, :n for a
// list of numbers or :l for a list of texts. The owner of all is role 10, and pg_catalog is
// schema 11.
constexpr auto kObjects = std::to_array<CatalogObject>({
    {"pg_namespace", R"(
      SELECT oid, name AS nspname, 10 AS nspowner, NULL::TEXT[] AS nspacl FROM (
        FROM @schemas UNION ALL VALUES (11, 'pg_catalog'), (12, 'information_schema')))"},
    {"pg_class", R"(
      SELECT oid, name AS relname, schema_oid AS relnamespace, 0 AS reltype, 0 AS reloftype,
        10 AS relowner, 2 AS relam, oid AS relfilenode, 0 AS reltablespace, 0 AS relpages,
        -1::DOUBLE AS reltuples, 0 AS reltoastrelid, false AS relhasindex, false AS relisshared,
        'p' AS relpersistence, 'r' AS relkind, 0 AS relchecks, false AS relhasrules,
        false AS relhastriggers, false AS relhassubclass, false AS relrowsecurity,
        false AS relforcerowsecurity, true AS relispopulated, 'd' AS relreplident,
        false AS relispartition, NULL::TEXT[] AS relacl, NULL::TEXT[] AS reloptions,
        NULL::TEXT AS relpartbound
      FROM @tables)"},
    {"pg_type", R"(
      SELECT oid, name AS typname, 11 AS typnamespace, 10 AS typowner, size AS typlen,
        size IN (1, 2, 4, 8) AS typbyval, 'b' AS typtype, category AS typcategory,
        false AS typispreferred, true AS typisdefined, ',' AS typdelim, 0 AS typrelid, 0 AS typelem,
        0 AS typarray, name || 'in' AS typinput, name || 'out' AS typoutput,
        name || 'recv' AS typreceive, name || 'send' AS typsend, 'p' AS typstorage,
        false AS typnotnull, 0 AS typbasetype, -1 AS typtypmod, 0 AS typndims, 0 AS typcollation,
        NULL::TEXT AS typdefault, NULL::TEXT[] AS typacl
      FROM @types)"},
    {"pg_attribute", R"(
      SELECT table_oid AS attrelid, c.name AS attname, type AS atttypid, -1 AS attstattarget,
        size AS attlen, number AS attnum, 0 AS attndims, modifier AS atttypmod, 'p' AS attstorage,
        '' AS attcompression, c.name = 'rowkey' AS attnotnull, false AS atthasdef,
        '' AS attidentity, '' AS attgenerated, false AS attisdropped, true AS attislocal,
        0 AS attinhcount, 0 AS attcollation, NULL::TEXT[] AS attacl, NULL::TEXT[] AS attoptions,
        NULL::TEXT[] AS attfdwoptions
      FROM @columns c JOIN @types t ON t.oid = type)"},
    {"pg_database", R"(
      SELECT 1 AS oid, 'harrow' AS datname, 10 AS datdba, 6 AS encoding, 'c' AS datlocprovider,
        false AS datistemplate, true AS datallowconn, -1 AS datconnlimit, 0 AS dattablespace,
        'C' AS datcollate, 'C' AS datctype, NULL::TEXT AS daticulocale, NULL::TEXT[] AS datacl)"},
    {"pg_roles", R"(
      SELECT 10 AS oid, 'harrow' AS rolname, false AS rolsuper, true AS rolinherit,
        false AS rolcreaterole, false AS rolcreatedb, true AS rolcanlogin, false AS rolreplication,
        -1 AS rolconnlimit, NULL::TIMESTAMP AS rolvaliduntil, false AS rolbypassrls)"},
    {"pg_user", "SELECT 'harrow' AS usename, 10 AS usesysid, false AS usesuper"},
    {"pg_am", "SELECT 2 AS oid, 'hbase' AS amname, 't' AS amtype"},
    {"pg_settings", "SELECT name, setting FROM @settings"},
    {"pg_tables", R"(
      SELECT schema_name AS schemaname, name AS tablename, 'harrow' AS tableowner,
        NULL::TEXT AS tablespace, false AS hasindexes, false AS hasrules, false AS hastriggers,
        false AS rowsecurity
      FROM @tables)"},

    {"pg_attrdef", "[oid adrelid adnum adbin:t]"},
    {"pg_auth_members", "[roleid member grantor admin_option:b]"},
    {"pg_collation", "[oid collname:t collnamespace]"},
    {"pg_constraint",
     "[oid conname:t connamespace contype:t condeferrable:b condeferred:b convalidated:b conrelid "
     "contypid conindid conparentid confrelid confupdtype:t confdeltype:t confmatchtype:t "
     "conislocal:b connoinherit:b conkey:n confkey:n conbin:t]"},
    {"pg_depend", "[classid objid objsubid refclassid refobjid refobjsubid deptype:t]"},
    {"pg_description", "[objoid classoid objsubid description:t]"},
    {"pg_enum", "[oid enumtypid enumsortorder enumlabel:t]"},
    {"pg_extension", "[oid extname:t extowner extnamespace extversion:t]"},
    {"pg_index",
     "[indexrelid indrelid indnatts indnkeyatts indisunique:b indnullsnotdistinct:b indisprimary:b "
     "indisexclusion:b indisclustered:b indisvalid:b indisready:b indisreplident:b indkey:n "
     "indcollation:n indclass:n indoption:n indexprs:t indpred:t]"},
    {"pg_indexes", "[schemaname:t tablename:t indexname:t tablespace:t indexdef:t]"},
    {"pg_inherits", "[inhrelid inhparent inhseqno inhdetachpending:b]"},
    {"pg_matviews", "[schemaname:t matviewname:t matviewowner:t definition:t]"},
    {"pg_opclass", "[oid opcmethod opcname:t opcnamespace opcintype opcdefault:b]"},
    {"pg_policy",
     "[oid polname:t polrelid polcmd:t polpermissive:b polroles:n polqual:t polwithcheck:t]"},
    {"pg_proc",
     "[oid proname:t pronamespace proowner prolang prokind:t proretset:b pronargs prorettype "
     "proargtypes:n proallargtypes:n proargmodes:l proargnames:l prosrc:t]"},
    {"pg_publication", "[oid pubname:t puballtables:b]"},
    {"pg_publication_namespace", "[oid pnpubid pnnspid]"},
    {"pg_publication_rel", "[oid prpubid prrelid prqual:t prattrs:n]"},
    {"pg_range", "[rngtypid rngsubtype rngmultitypid]"},
    {"pg_sequence", "[seqrelid seqtypid seqstart seqincrement seqmax seqmin seqcache seqcycle:b]"},
    {"pg_statistic_ext", "[oid stxrelid stxname:t stxnamespace stxstattarget stxkeys:n stxkind:l]"},
    {"pg_tablespace", "[oid spcname:t]"},
    {"pg_trigger", "[oid tgrelid tgparentid tgname:t tgenabled:t tgisinternal:b tgconstraint]"},
    {"pg_views", "[schemaname:t viewname:t viewowner:t definition:t]"},

    {"information_schemata", R"(
      SELECT 'harrow' AS catalog_name, nspname AS schema_name, 'harrow' AS schema_owner
      FROM @pg_namespace)"},
    {"information_tables", R"(
      SELECT 'harrow' AS table_catalog, schema_name AS table_schema, name AS table_name,
        'BASE TABLE' AS table_type, 'NO' AS is_insertable_into, 'NO' AS is_typed
      FROM @tables)"},
    {"information_columns", R"(
      SELECT 'harrow' AS table_catalog, schema_name AS table_schema, r.name AS table_name,
        c.name AS column_name, number AS ordinal_position, NULL::TEXT AS column_default,
        if(c.name = 'rowkey', 'NO', 'YES') AS is_nullable, sql_name AS data_type,
        NULL::INT AS character_maximum_length,
        CASE WHEN modifier > 0 THEN (modifier - 4) >> 16 WHEN t.name = 'int8' THEN 64
          WHEN t.name = 'float8' THEN 53 END AS numeric_precision,
        CASE WHEN modifier > 0 THEN (modifier - 4) & 65535 WHEN t.name = 'int8' THEN 0 END
          AS numeric_scale,
        if(t.name LIKE 'timestamp%', 6, NULL) AS datetime_precision, 'pg_catalog' AS udt_schema,
        t.name AS udt_name, 'NO' AS is_identity, 'NEVER' AS is_generated
      FROM @columns c JOIN @tables r ON r.oid = table_oid JOIN @types t ON t.oid = type
      ORDER BY schema_name, r.name, number)"},
    {"information_views", "[table_catalog:t table_schema:t table_name:t view_definition:t]"},
    {"information_routines", "[routine_catalog:t routine_schema:t routine_name:t routine_type:t]"},
    {"information_table_constraints",
     "[constraint_catalog:t constraint_schema:t constraint_name:t table_catalog:t table_schema:t "
     "table_name:t constraint_type:t]"},
    {"information_key_column_usage",
     "[constraint_catalog:t constraint_schema:t constraint_name:t table_catalog:t table_schema:t "
     "table_name:t column_name:t ordinal_position]"},
    {"information__pg_expandarray", "(a) AS {'x': a[1], 'n': 1}"},

    {"version",
     "() AS 'PostgreSQL ' || (SELECT setting FROM @settings WHERE name = 'server_version')"},
    {"current_setting", R"((wanted) AS
      coalesce((SELECT setting FROM @settings WHERE lower(name) = lower(wanted)),
        error('there is no setting ' || wanted)),
      (wanted, may_lack) AS (SELECT setting FROM @settings WHERE lower(name) = lower(wanted)))"},
    {"current_catalog", "() AS 'harrow'"},
    {"current_database", "() AS 'harrow'"},
    {"current_role", "() AS 'harrow'"},
    {"current_user", "() AS 'harrow'"},
    {"session_user", "() AS 'harrow'"},
    {"user", "() AS 'harrow'", true},
    {"current_schema", "() AS 'default'"},
    {"current_schemas", "(implicit) AS if(implicit, ['pg_catalog', 'default'], ['default'])"},
    {"pg_backend_pid", "() AS @current_setting('backend_pid')::BIGINT"},
    {"pg_is_in_recovery", "() AS false"},
    {"pg_my_temp_schema", "() AS 0"},
    {"pg_encoding_to_char", "(a) AS 'UTF8'"},
    {"pg_get_userbyid", "(a) AS 'harrow'"},
    {"pg_get_keywords",
     "() AS TABLE SELECT keyword_name AS word FROM duckdb_keywords() WHERE keyword_category = "
     "'reserved'"},
    {"pg_table_is_visible",
     "(wanted) AS wanted IN (SELECT oid FROM @tables WHERE schema_name = 'default')"},
    {"pg_type_is_visible", "(a) AS true"},
    {"pg_function_is_visible", "(a) AS true"},
    {"pg_collation_is_visible", "(a) AS true"},
    {"pg_relation_is_publishable", "(a) AS false"},
    {"has_database_privilege", "(a, b) AS true, (a, b, c) AS true"},
    {"has_schema_privilege", "(a, b) AS true, (a, b, c) AS true"},
    {"has_table_privilege",
     "(a, b) AS upper(b) LIKE '%SELECT%', (a, b, c) AS upper(c) LIKE '%SELECT%'"},
    {"has_any_column_privilege",
     "(a, b) AS upper(b) LIKE '%SELECT%', (a, b, c) AS upper(c) LIKE '%SELECT%'"},
    {"format_type", R"((wanted, modifier) AS (SELECT sql_name FROM @types t WHERE t.oid = wanted) ||
      if(modifier > 0, '(' || ((modifier - 4) >> 16) || ',' || ((modifier - 4) & 65535) || ')', ''))"},
    {"to_regclass", R"((wanted) AS coalesce(try_cast(wanted AS BIGINT),
      (SELECT min(oid) FROM @tables WHERE schema_name || '.' || name IN
        (replace(wanted, '"', ''), 'default.' || replace(wanted, '"', '')))))"},
    {"to_regnamespace",
     R"((wanted) AS (SELECT oid FROM @pg_namespace WHERE nspname = replace(wanted, '"', '')))"},
    {"to_regtype", "(wanted) AS (SELECT oid FROM @types WHERE wanted IN (name, sql_name))"},
    {"quote_ident", R"((a) AS
      if(regexp_full_match(a, '[a-z_][a-z0-9_]*') AND a NOT IN (FROM @pg_get_keywords()), a,
        '"' || replace(a, '"', '""') || '"'))"},
    {"array_lower", "(a, dimension) AS if(len(a) > 0, 1, NULL)", true},
    {"array_upper", "(a, dimension) AS nullif(len(a), 0)", true},
    {"json_build_object",
     "(a, b) AS NULL::TEXT, (a, b, c, d, e, f, g, h, i, j, k, l, m, n) AS NULL::TEXT", true},

    // Harrow has none of what these describe.
    {"col_description", "(a, b) AS NULL::TEXT"},
    {"obj_description", "(a) AS NULL::TEXT, (a, b) AS NULL::TEXT"},
    {"shobj_description", "(a, b) AS NULL::TEXT"},
    {"pg_get_constraintdef", "(a) AS NULL::TEXT, (a, b) AS NULL::TEXT"},
    {"pg_get_expr", "(a, b) AS NULL::TEXT, (a, b, c) AS NULL::TEXT"},
    {"pg_get_function_arguments", "(a) AS NULL::TEXT"},
    {"pg_get_function_result", "(a) AS NULL::TEXT"},
    {"pg_get_indexdef", "(a) AS NULL::TEXT, (a, b, c) AS NULL::TEXT"},
    {"pg_get_serial_sequence", "(a, b) AS NULL::TEXT"},
    {"pg_get_statisticsobjdef_columns", "(a) AS NULL::TEXT"},
    {"pg_get_viewdef", "(a) AS NULL::TEXT, (a, b) AS NULL::TEXT"},
    {"pg_relation_size", "(a) AS NULL::BIGINT"},
    {"pg_table_size", "(a) AS NULL::BIGINT"},
    {"pg_total_relation_size", "(a) AS NULL::BIGINT"},
    {"pg_size_pretty", "(a) AS format_bytes(a)", true},
});

}  // namespace

std::span<const CatalogObject> CatalogObjects() { return kObjects; }

const CatalogObject* FindCatalogObject(std::string_view name) {
  const auto* found = std::ranges::find(kObjects, name, &CatalogObject::name);
  return found != kObjects.end() ? found : nullptr;
}

}  // namespace harrow::postgres
