package kuntur.queue.store;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.format.StoredForm;

/** Decodes job rows, which hold only the attributes that differ from the cluster's ad. */
final class JobRowCodec implements AutoCloseable {
  private static final int MAX_CACHED_CLUSTERS = 1_000;

  private final StoredForm form = new StoredForm();
  private final PreparedStatement clusterQuery;
  private final Map<Integer, ClassAd> clusterCache = new HashMap<>();

  JobRowCodec(Connection connection) throws SQLException {
    clusterQuery = connection.prepareStatement("SELECT ad FROM clusters WHERE id = ?");
  }

  /**
   * Returns empty if the job's cluster is deleted, as it is once its last history row has been
   * pruned.
   */
  Optional<ClassAd> decodeJob(long key, byte[] row) throws SQLException {
    int id = QueueSchema.toClusterId(key);
    ClassAd cluster = clusterCache.get(id);
    if (cluster == null) {
      clusterQuery.setInt(1, id);
      try (ResultSet resultSet = clusterQuery.executeQuery()) {
        if (!resultSet.next()) {
          return Optional.empty();
        }
        cluster = form.decode(resultSet.getBytes(1));
      }
      if (clusterCache.size() >= MAX_CACHED_CLUSTERS) {
        clusterCache.clear();
      }
      clusterCache.put(id, cluster);
    }
    return Optional.of(form.decode(row, cluster));
  }

  @Override
  public void close() throws SQLException {
    clusterQuery.close();
  }
}
