import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.util.Bytes;

/** Phoenix, over one open connection, on tables of its own. */
final class PhoenixPeer implements AutoCloseable {
  static final String CHUNK_COLUMNS =
      "\"chunksize\" VARCHAR, \"location\" VARCHAR, \"name\" VARCHAR";

  private final Connection connection;

  PhoenixPeer() throws SQLException {
    connection = DriverManager.getConnection("jdbc:phoenix");
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  void create(String table, String columns, String options, byte[][] splits) throws SQLException {
    String keys = Stream.of(splits).map(Bytes::toString).collect(Collectors.joining("', '"));
    execute(String.format("CREATE TABLE %s (rowkey VARCHAR PRIMARY KEY, %s) %s SPLIT ON ('%s')",
        table, columns, options, keys));
  }

  /** A table whose key is some of its own columns. */
  void createKeyed(String table, String columns, String key, String options, byte[][] splits)
      throws SQLException {
    String sql = String.format("CREATE TABLE %s (%s CONSTRAINT pk PRIMARY KEY (%s)) %s", table,
                     columns, key, options)
        + (splits.length == 0 ? ""
                              : " SPLIT ON (?"
                    + ", ?".repeat(splits.length - 1) + ")");
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < splits.length; i++) {
        statement.setBytes(i + 1, splits[i]);
      }
      statement.execute();
    }
  }

  /** A global index, which answers the look-up alone. */
  void index(String table) throws SQLException {
    execute("CREATE INDEX " + table + "_by_name ON " + table
        + " (\"name\") INCLUDE (\"chunksize\") SPLIT_ENABLED = 'false'");
  }

  void drop(String table) throws SQLException {
    execute("DROP TABLE " + table);
  }

  /** Writes one batch. A row is its key, then a value for each column. */
  void upsert(String table, List<? extends List<?>> rows) throws SQLException {
    String sql = "UPSERT INTO " + table + " VALUES (?"
        + ", ?".repeat(rows.get(0).size() - 1) + ")";
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (List<?> row : rows) {
        for (int i = 0; i < row.size(); i++) {
          statement.setObject(i + 1, row.get(i));
        }
        statement.executeUpdate();
      }
    }
    connection.commit();
  }

  /** The rows as CSV, with no header and no quotes. */
  String query(String sql) throws SQLException {
    StringBuilder text = new StringBuilder();
    try (Statement statement = connection.createStatement()) {
      ResultSet rows = statement.executeQuery(sql);
      int columns = rows.getMetaData().getColumnCount();
      while (rows.next()) {
        for (int i = 1; i <= columns; i++) {
          text.append(rows.getObject(i)).append(i < columns ? ',' : '\n');
        }
      }
    }
    return text.toString();
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
