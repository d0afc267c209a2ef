package kuntur.server.commands;

import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import kuntur.cedar.Query;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.config.syntax.DelimitedLists;
import kuntur.os.OsException;
import kuntur.pool.CallerIdentity;
import kuntur.pool.JobId;
import kuntur.pool.Selector;
import kuntur.queue.JobService;

/** Handles the read-only calls of the queue management (qmgmt) protocol. */
final class QmgmtReadHandler {
  private final JobService jobs;
  private final CedarStream stream;
  private final CallerIdentity caller;
  private final UnaryOperator<ClassAd> editApplier;
  private final Function<JobId, Optional<ClassAd>> pendingJobLookup;
  private Iterator<ClassAd> scan = Collections.emptyIterator();

  /**
   * A transaction reads its own uncommitted changes through {@code pendingJobLookup} and {@code
   * editApplier}.
   */
  QmgmtReadHandler(
      JobService jobs,
      CedarStream stream,
      CallerIdentity caller,
      Function<JobId, Optional<ClassAd>> pendingJobLookup,
      UnaryOperator<ClassAd> editApplier) {
    this.jobs = jobs;
    this.stream = stream;
    this.caller = caller;
    this.pendingJobLookup = pendingJobLookup;
    this.editApplier = editApplier;
  }

  /** Throws a {@link ProtocolException} if {@code call} is not a read call. */
  void handleCall(int call) throws IOException {
    switch (call) {
      case CommandCodes.GET_REAL,
          CommandCodes.GET_INTEGER,
          CommandCodes.GET_STRING,
          CommandCodes.GET_EXPRESSION ->
          sendAttribute(call);
      case CommandCodes.GET_JOB -> sendJob(findJob(stream.getJobId()));
      case CommandCodes.GET_JOB_BY_CONSTRAINT ->
          sendJob(selectJobs(Selector.of(stream.getExpr()), 1).stream().findFirst());
      case CommandCodes.GET_NEXT_JOB, CommandCodes.GET_NEXT_JOB_BY_CONSTRAINT -> {
        boolean startsScan = stream.getLong() != 0;
        Selector selector =
            call == CommandCodes.GET_NEXT_JOB ? Selector.ALL : Selector.of(stream.getExpr());
        scan = startsScan ? selectJobs(selector, Integer.MAX_VALUE).iterator() : scan;
        sendJob(scan.hasNext() ? Optional.of(scan.next()) : Optional.empty());
      }
      case CommandCodes.GET_ALL_JOBS -> {
        Query query =
            Query.where(stream.getExpr()).select(DelimitedLists.split(stream.getString()));
        stream.discardRestOfMessage();
        jobs.queryJobs(
            caller,
            Selector.of(query.constraint()),
            new AdResponseWriter(query, ad -> stream.putLong(0).putAd(ad))::writeAd);
        stream.putLong(-1).putLong(0).endMessage();
      }
      default -> throw new ProtocolException("unknown queue management call " + call);
    }
  }

  private void sendAttribute(int call) throws IOException {
    ClassAd job = findJob(stream.getJobId()).orElse(ClassAd.EMPTY);
    String name = stream.getString();
    stream.discardRestOfMessage();
    Expr expression = job.lookup(name);
    Value value = job.evaluate(name);
    boolean isNumber =
        value instanceof Value.Int || value instanceof Value.Real || value instanceof Value.Bool;
    if (expression != null && call == CommandCodes.GET_EXPRESSION) {
      stream.putLong(0).putExpr(expression);
    } else if (isNumber && call == CommandCodes.GET_INTEGER) {
      stream.putLong(0).putLong(job.getLong(name, 0));
    } else if (isNumber && call == CommandCodes.GET_REAL) {
      stream.putLong(0).putDouble(job.getDouble(name, 0));
    } else if (value.asString().isPresent() && call == CommandCodes.GET_STRING) {
      stream.putLong(0).putString(value.asString().get());
    } else {
      stream.putLong(-1).putLong(job.isEmpty() ? OsException.ENOENT : OsException.EINVAL);
    }
    stream.endMessage();
  }

  private void sendJob(Optional<ClassAd> job) throws IOException {
    stream.discardRestOfMessage();
    (job.isPresent()
            ? stream.putLong(0).putAd(job.get())
            : stream.putLong(-1).putLong(OsException.ENOENT))
        .endMessage();
  }

  private Optional<ClassAd> findJob(JobId id) {
    return pendingJobLookup
        .apply(id)
        .or(() -> selectJobs(Selector.of(List.of(id)), 1).stream().findFirst().map(editApplier));
  }

  private List<ClassAd> selectJobs(Selector selector, int maxCount) {
    List<ClassAd> found = new ArrayList<>();
    jobs.queryJobs(caller, selector, job -> found.add(job) && found.size() < maxCount);
    return found;
  }
}
