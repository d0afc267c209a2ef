package kuntur.manager;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import kuntur.classad.ClassAd;

/** The manager's persistent state: small ads, each keyed by a type and a name. */
public interface ManagerStore {
  /** Returns the records of {@code type} as they were at startup. */
  Map<String, ClassAd> getInitialRecords(String type);

  /** Does not block. An empty ad deletes its record. Completes when the change is on disk. */
  CompletableFuture<Void> saveRecords(String type, Map<String, ClassAd> changed);
}
