package kuntur.pool.filetransfer;

import java.util.List;
import java.util.UUID;

/** Chooses the hidden names of one transfer's staged files, and recognizes abandoned ones. */
public interface StagedNames {
  /**
   * Returns a name that no other transfer uses. {@code key} distinguishes this transfer's files.
   */
  String createName(String key);

  /** Returns the names that an earlier attempt at this transfer may have left for {@code key}. */
  default List<String> listSuperseded(String key) {
    return List.of();
  }

  /** Returns true once for each directory in which a crash may have left staged files. */
  default boolean beginSweep(String directory) {
    return false;
  }

  /** Whether nothing will publish the staged file at {@code path} any more. */
  default boolean isAbandoned(String path) {
    return false;
  }

  static StagedNames createUnique() {
    return _ -> ".kuntur-" + UUID.randomUUID();
  }
}
