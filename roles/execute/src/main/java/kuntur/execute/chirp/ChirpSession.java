package kuntur.execute.chirp;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.filetransfer.ChirpProtocol;
import kuntur.pool.filetransfer.JobFileService;

/** One job's chirp state and permissions. */
public final class ChirpSession {
  private static final int MAX_DELAYED_ATTRIBUTES = 100;

  final String attempt;
  final JobFileService fileService;
  final Supplier<ClassAd> job;
  final Executor executor;
  volatile String cookie = "";

  private final Consumer<ClassAd> progressListener;
  private final List<String> delayedPatterns;
  private ClassAd delayedAttributes = ClassAd.EMPTY;

  /**
   * Creates a session.
   *
   * @param progressListener receives values for the job's ad, without waiting for them to be stored
   * @param delayedPatterns the names that a job may set without the I/O proxy
   * @param executor runs the I/O on the owner's files
   */
  public ChirpSession(
      String attempt,
      JobFileService fileService,
      Supplier<ClassAd> job,
      Consumer<ClassAd> progressListener,
      String delayedPatterns,
      Executor executor) {
    this.attempt = attempt;
    this.fileService = fileService;
    this.job = job;
    this.progressListener = progressListener;
    this.delayedPatterns = DelimitedLists.split(delayedPatterns);
    this.executor = executor;
  }

  /**
   * Returns all delayed attributes. They are also sent with the result, so that a broken connection
   * loses none.
   */
  public synchronized ClassAd getDelayedAttributes() {
    return delayedAttributes;
  }

  /** Returns the protocol's result code. */
  synchronized int setDelayedAttribute(String name, Expr value) {
    if (!job.get().getBoolean(JobAttributes.WANT_DELAYED_UPDATES, true)
        || delayedPatterns.stream()
            .noneMatch(pattern -> DelimitedLists.matchesWildcard(pattern, name))) {
      return ChirpProtocol.NOT_AUTHORIZED;
    } else if (!delayedAttributes.has(name) && delayedAttributes.size() >= MAX_DELAYED_ATTRIBUTES) {
      return ChirpProtocol.TOO_BIG;
    }
    delayedAttributes = delayedAttributes.with(name, value);
    progressListener.accept(ClassAd.EMPTY.with(name, value));
    return 0;
  }
}
