package kuntur.cedar;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.RefusalCodec;
import kuntur.cedar.wire.ServiceType;
import kuntur.cedar.wire.WireDialect;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.pool.BatchSummarizer;
import kuntur.pool.ErrorCode;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.JobStatusCounts;
import kuntur.pool.Refusal;
import kuntur.pool.Selector;

/** Client for a queue's jobs and their history. */
public final class QueueClient {
  /** The minimum number of most recent history records that every queue retains. */
  public static final int MIN_HISTORY_RECORDS = 10_000;

  /** Sets an attribute in the jobs for which a constraint is true. */
  public record Edit(Expr constraint, String name, Expr value) {}

  private final PoolClient pool;

  QueueClient(PoolClient pool) {
    this.pool = pool;
  }

  /**
   * Passes the jobs to {@code sink} in id order, and returns the summary ad that follows them. It
   * holds {@link JobStatusCounts} under the prefixes "", "My" and "Allusers".
   *
   * @param onlyMine whether to exclude other users' jobs
   */
  public ClassAd query(Query query, boolean onlyMine, AdSink sink) throws IOException {
    try (CedarStream stream =
        pool.openStream(
            ServiceType.SCHEDD,
            onlyMine ? CommandCodes.QUERY_JOB_ADS_WITH_AUTH : CommandCodes.QUERY_JOB_ADS)) {
      // UnixAccount.PROCESS_ACCOUNT has the same name, but reading it would make every query link
      // the C library first.
      Query effectiveQuery =
          onlyMine
              ? query
                  .withOption(ProtocolAttributes.ME, Expr.of(System.getProperty("user.name", "")))
                  .withOption(ProtocolAttributes.MY_JOBS, Expr.parse("Owner == Me"))
              : query;
      effectiveQuery =
          effectiveQuery.withOption(
              ProtocolAttributes.SEND_SERVER_TIME,
              Value.of(query.includesAttribute(ProtocolAttributes.SERVER_TIME)));
      return stream.getDialect() == WireDialect.KUNTUR
          ? readAds(
              stream.putAd(effectiveQuery.toRequest(ProtocolAttributes.LIMIT_RESULTS)).endMessage(),
              sink)
          : queryHtCondor(stream, effectiveQuery, sink);
    }
  }

  /**
   * HTCondor sends jobs unordered, does not summarize batches, and does not send its name or
   * address.
   */
  private ClassAd queryHtCondor(CedarStream stream, Query query, AdSink sink) throws IOException {
    Query withIds =
        query.projection().isEmpty()
            ? query
            : query.select(
                Stream.concat(
                        query.projection().stream(),
                        Stream.of(JobAttributes.CLUSTER_ID, JobAttributes.PROC_ID))
                    .toList());
    List<ClassAd> jobs = new ArrayList<>();
    ClassAd summary =
        readAds(
            stream.putAd(withIds.toRequest(ProtocolAttributes.LIMIT_RESULTS)).endMessage(),
            jobs::add);
    jobs.sort(Comparator.comparing(JobId::of));
    for (ClassAd ad :
        query.options().has(BatchSummarizer.QUERY_OPTION) ? BatchSummarizer.of(jobs) : jobs) {
      sink.accept(ad);
    }
    return pool.findLastAddress(ServiceType.SCHEDD)
        .map(address ->
            summary
                .with(CommonAttributes.NAME, address.alias())
                .with(CommonAttributes.MY_ADDRESS, address.toString()))
        .orElse(summary);
  }

  /** The ad of a job that is in the queue. */
  public Optional<ClassAd> findJob(JobId job) throws IOException {
    List<ClassAd> matches = new ArrayList<>();
    query(Query.where(Selector.createConstraint(job)).withLimit(1), false, matches::add);
    return matches.stream().findFirst();
  }

  /** Queries the queue before the history, so that a job that moves between them is not missed. */
  public SortedMap<JobId, ClassAd> queryQueueAndHistory(Query query) throws IOException {
    SortedMap<JobId, ClassAd> jobs = new TreeMap<>();
    query(query, false, job -> jobs.put(JobId.of(job), job));
    queryHistory(query, job -> jobs.put(JobId.of(job), job));
    return jobs;
  }

  /**
   * Passes the history records to {@code sink}, newest first. The options are {@code
   * HistoryReadForwards}, {@code ScanLimit}, {@code Since} and {@code HistoryRecordSource =
   * "JOB_EPOCH"} for attempts.
   */
  public void queryHistory(Query query, AdSink sink) throws IOException {
    try (CedarStream stream = pool.openStream(ServiceType.SCHEDD, CommandCodes.QUERY_HISTORY)) {
      stream
          .putAd(
              query
                  .withOption(ProtocolAttributes.STREAM_RESULTS, Value.TRUE)
                  .toRequest(ProtocolAttributes.NUM_JOB_MATCHES))
          .endMessage();
      // This response starts with a terminator ad, and ends with another.
      readAds(stream, sink);
      readAds(stream, sink);
    }
  }

  /**
   * Reads ads up to the terminator ad, which is recognized by its integer {@code Owner}, and
   * returns that.
   */
  private static ClassAd readAds(CedarStream stream, AdSink sink) throws IOException {
    while (true) {
      ClassAd ad = stream.receiveAd();
      if (!(ad.lookup(JobAttributes.OWNER) instanceof Value.Int)) {
        sink.accept(ad);
      } else if (ad.has(ProtocolAttributes.ERROR_STRING)) {
        throw new Refusal(ErrorCode.UNKNOWN, ad.getString(ProtocolAttributes.ERROR_STRING, ""));
      } else {
        return ad;
      }
    }
  }

  /**
   * Applies {@code action} to the selected jobs, and returns the outcome for each. An id that
   * matches no job is reported as not found.
   *
   * @param subcode the hold reason subcode, for a hold
   */
  public SortedMap<JobId, JobAction.Outcome> act(
      JobAction action, Selector selector, String reason, int subcode) throws IOException {
    ClassAd.Builder request =
        ClassAd.builder()
            .set(ProtocolAttributes.JOB_ACTION, action.code)
            .set(ProtocolAttributes.ACTION_RESULT_TYPE, 1);
    request.set(action.reasonAttribute, reason).set(JobAttributes.HOLD_REASON_SUB_CODE, subcode);
    try (CedarStream stream = pool.openStream(ServiceType.SCHEDD, CommandCodes.ACT_ON_JOBS)) {
      boolean acceptsIds =
          stream.getDialect() == WireDialect.KUNTUR
              || selector.ids().stream().noneMatch(JobId::isCluster);
      if (acceptsIds && !selector.ids().isEmpty() && selector.test().equals(Value.TRUE)) {
        request.set(
            ProtocolAttributes.ACTION_IDS,
            selector.ids().stream().map(JobId::toString).collect(Collectors.joining(",")));
      } else {
        request.set(ProtocolAttributes.ACTION_CONSTRAINT, selector.toConstraint());
      }
      ClassAd response = stream.putAd(request.build()).endMessage().receiveAd();
      if (response.getLong(ProtocolAttributes.ACTION_RESULT, 0) == 1) {
        stream.putLong(1).endMessage().receiveLong();
      }
      SortedMap<JobId, JobAction.Outcome> outcomes = new TreeMap<>();
      response.forEach((name, _) -> {
        if (name.startsWith("job_") || name.startsWith("cluster_")) {
          JobId id =
              JobId.parse(name.substring(name.indexOf('_') + 1).replace('_', '.')).orElseThrow();
          outcomes.put(id, JobAction.Outcome.of(response.getLong(name, 0)));
        }
      });
      return outcomes;
    }
  }

  /** Applies all edits in one transaction, and returns the number of jobs that each one matched. */
  public List<Integer> editJobs(List<Edit> edits) throws IOException {
    return sendEdits(edits, CommandCodes.FLAG_ONLY_MY_JOBS);
  }

  /** Returns, for each edit, how many of its jobs the caller may change. Changes nothing. */
  public List<Integer> countEditableJobs(List<Edit> edits) throws IOException {
    return sendEdits(edits, CommandCodes.FLAG_ONLY_MY_JOBS | CommandCodes.FLAG_DRY_RUN);
  }

  private List<Integer> sendEdits(List<Edit> edits, int flags) throws IOException {
    try (CedarStream stream = pool.openStream(ServiceType.SCHEDD, CommandCodes.MANAGE_QUEUE)) {
      List<Integer> counts = new ArrayList<>();
      for (Edit edit : edits) {
        stream
            .putLong(CommandCodes.SET_BY_CONSTRAINT_WITH_FLAGS)
            .putExpr(edit.constraint())
            .putExpr(edit.value());
        counts.add(
            (int)
                Math.max(
                    0, stream.putString(edit.name()).putByte(flags).endMessage().receiveLong()));
      }
      commitTransaction(stream);
      stream.putLong(CommandCodes.CLOSE).endMessage().flush();
      return counts;
    }
  }

  /** Starts a submission. */
  public Submitter submit() throws IOException {
    return new Submitter(pool.openStream(ServiceType.SCHEDD, CommandCodes.MANAGE_QUEUE));
  }

  /**
   * Sends the pending queue management call, and returns its result or throws a {@link Refusal}.
   */
  static long readCallResult(CedarStream stream, String defaultErrorMessage) throws IOException {
    long result = stream.endMessage().getLong();
    if (result < 0) {
      stream.getLong();
      throw new Refusal(
          ErrorCode.UNKNOWN,
          (stream.isAtEndOfMessage() ? ClassAd.EMPTY : stream.getAd())
              .getString(ProtocolAttributes.ERROR_REASON, defaultErrorMessage));
    }
    stream.discardRestOfMessage();
    return result;
  }

  /** Commits the open transaction, and returns the queue's warnings. */
  static List<String> commitTransaction(CedarStream stream) throws IOException {
    boolean failed = stream.putLong(CommandCodes.COMMIT).endMessage().getLong() < 0;
    if (failed) {
      stream.getLong();
    }
    ClassAd response = stream.isAtEndOfMessage() ? ClassAd.EMPTY : stream.getAd();
    stream.discardRestOfMessage();
    if (failed) {
      throw new Refusal(
          RefusalCodec.readCode(response, ErrorCode.UNKNOWN),
          response.getString(ProtocolAttributes.ERROR_REASON, "the queue refused the change"));
    }
    return response.getString(ProtocolAttributes.WARNING_REASON, "").lines().toList();
  }

  /**
   * Counts the matching jobs that {@code max_materialize} or {@code max_idle} has not yet let
   * materialize.
   */
  public long countUnmaterialized(Expr constraint) throws IOException {
    return query(
            Query.where(constraint)
                .withLimit(0)
                .withOption(JobStatusCounts.UNMATERIALIZED_COUNT_ATTRIBUTE, Value.TRUE),
            false,
            _ -> {})
        .getLong(JobStatusCounts.UNMATERIALIZED_COUNT_ATTRIBUTE, 0);
  }
}
