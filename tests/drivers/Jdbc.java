import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Jdbc URL PASSWORD: pgJDBC, on the tables of test_server_drivers.py. */
public final class Jdbc {
  private Jdbc() {}

  public static void main(String[] args) throws SQLException {
    try (Connection db = DriverManager.getConnection(args[0], "harrow", args[1])) {
      check(db.isValid(10), true);
      listTables(db.getMetaData());
      readTypes(db);
      sendTimes(db);
      widen(db);
      stream(db);
      cancel(db);
    }
    System.out.println("all held");
  }

  private static void check(Object given, Object wanted) {
    if (!Objects.equals(given, wanted)) {
      throw new AssertionError(given + " is not " + wanted);
    }
  }

  private static List<String> column(ResultSet rows, String name) throws SQLException {
    List<String> values = new ArrayList<>();
    while (rows.next()) {
      values.add(rows.getString(name));
    }
    return values;
  }

  private static void listTables(DatabaseMetaData about) throws SQLException {
    check(column(about.getCatalogs(), "TABLE_CAT"), List.of("harrow"));
    check(column(about.getSchemas(), "TABLE_SCHEM").contains("default"), true);
    check(column(about.getTables(null, "default", "driven\\_m%", new String[] {"TABLE"}),
              "TABLE_NAME"),
        List.of("driven_many"));
    check(column(about.getColumns(null, null, "driven_many", "%"), "COLUMN_NAME"),
        List.of("n", "seen"));
    check(column(about.getColumns(null, null, "driven_many", "%"), "TYPE_NAME"),
        List.of("int8", "timestamp"));
    check(column(about.getColumns(null, null, "driven", "price"), "DECIMAL_DIGITS"), List.of("10"));
    check(column(about.getTypeInfo(), "TYPE_NAME").contains("numeric"), true);
    check(about.getPrimaryKeys(null, null, "driven").next(), false);
    check(about.getImportedKeys(null, null, "driven").next(), false);
    check(about.getExportedKeys(null, null, "driven").next(), false);
    check(about.getIndexInfo(null, null, "driven", false, true).next(), false);
    check(about.getProcedures(null, null, "%").next(), false);
    check(about.getFunctions(null, null, "%").next(), false);
    check(about.getUDTs(null, null, "%", null).next(), false);
    check(about.getSQLKeywords().isEmpty(), false);
    check(about.getMaxTableNameLength() > 0, true);
    check(about.getConnection().getSchema(), "default");
    check(about.getConnection().getTransactionIsolation(), Connection.TRANSACTION_READ_COMMITTED);
  }

  /** After five turns, the driver prepares it on the server and asks for binary values. */
  private static void readTypes(Connection db) throws SQLException {
    BigDecimal price = new BigDecimal("-1234567890123456789012345678.0123456789");
    try (PreparedStatement query = db.prepareStatement(
             "SELECT * FROM driven WHERE n = ? AND price = ? AND note = ? AND raw = ?")) {
      for (int turn = 0; turn < 8; turn++) {
        query.setLong(1, Long.MIN_VALUE);
        query.setBigDecimal(2, price);
        query.setString(3, "it's C:\\x41 \u00e9");
        query.setBytes(4, new byte[] {0, -1});
        ResultSet row = query.executeQuery();
        check(row.next(), true);
        check(row.getMetaData().getColumnTypeName(4), "numeric");
        check(row.getBigDecimal("price"), price);
        check(row.getBigDecimal("huge"), BigDecimal.TEN.pow(30).add(BigDecimal.ONE));
        check(row.getDouble("ratio"), 0.1);
        check(row.getObject("day", LocalDate.class), LocalDate.of(1, 1, 1));
        check(row.getObject("seen", LocalDateTime.class),
            LocalDateTime.parse("9999-12-31T23:59:59.999999"));
        check(row.getObject("paid", OffsetDateTime.class),
            OffsetDateTime.parse("1969-07-20T20:17:40.000001Z"));
        check(row.getBytes("raw")[1], (byte) -1);
      }
    }
  }

  /** The driver sends these with no type, and with the offset of its machine's zone. */
  private static void sendTimes(Connection db) throws SQLException {
    try (PreparedStatement query = db.prepareStatement(
             "SELECT min(n) AS n FROM driven_many WHERE seen = ? AND CAST(seen AS date) = ?")) {
      query.setTimestamp(1, Timestamp.valueOf("2024-01-05 10:00:00"));
      query.setDate(2, Date.valueOf("2024-01-05"));
      check(column(query.executeQuery(), "n"), List.of("4"));
    }
    try (PreparedStatement query = db.prepareStatement("SELECT k FROM driven WHERE paid = ?")) {
      query.setTimestamp(
          1, Timestamp.from(OffsetDateTime.parse("1969-07-20T20:17:40.000001Z").toInstant()));
      check(column(query.executeQuery(), "k"), List.of("1"));
    }
  }

  /** A column that has been whole in every run so far comes to have a fraction. */
  private static void widen(Connection db) throws SQLException {
    try (PreparedStatement query =
             db.prepareStatement("SELECT sum(v) AS v FROM driven_bare WHERE rowkey = ?")) {
      for (int turn = 0; turn < 9; turn++) {
        query.setString(1, turn < 8 ? "a" : "b");
        check(column(query.executeQuery(), "v"), List.of(turn < 8 ? "1" : "1.5"));
      }
    }
  }

  private static void stream(Connection db) throws SQLException {
    db.setAutoCommit(false);
    db.setReadOnly(true);
    try (Statement query = db.createStatement()) {
      query.setFetchSize(1000);
      check(column(query.executeQuery("SELECT n FROM driven_many"), "n").size(), 100_000);
    }
    db.setAutoCommit(true);
  }

  private static void cancel(Connection db) throws SQLException {
    try (Statement query = db.createStatement()) {
      query.setQueryTimeout(1);
      query.executeQuery("SELECT count(*) FROM range(1000000000000) WHERE hash(range) = 1");
      throw new AssertionError("it was not cancelled");
    } catch (SQLException e) {
      check(e.getSQLState(), "57014");
    }
    check(db.isValid(10), true);
  }
}
