package kuntur.server.commands;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import kuntur.cedar.Query;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.DaemonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.pool.AccessLevel;
import kuntur.pool.BatchSummarizer;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusCounts;
import kuntur.pool.NameLists;
import kuntur.pool.Refusal;
import kuntur.pool.Selector;
import kuntur.queue.JobService;
import kuntur.queue.store.HistoryQuery;
import kuntur.server.listener.CommandRegistry;

/** The queue's commands. */
public record QueueCommands(JobService jobs) {
  private static final Selector NO_JOB = Selector.of(List.of(new JobId(0, 0)));

  public void register(CommandRegistry registry) {
    registry.registerCommand(
        ServiceType.SCHEDD, CommandCodes.QUERY_JOB_ADS, AccessLevel.READ, this::handleQuery);
    registry.registerCommand(
        ServiceType.SCHEDD,
        CommandCodes.QUERY_JOB_ADS_WITH_AUTH,
        AccessLevel.READ,
        this::handleQuery);
    registry.registerCommand(
        ServiceType.SCHEDD, CommandCodes.QUERY_HISTORY, AccessLevel.READ, this::handleHistory);
    registry.registerCommand(
        ServiceType.SCHEDD, CommandCodes.ACT_ON_JOBS, AccessLevel.WRITE, this::handleAction);
    registry.registerCommand(
        ServiceType.SCHEDD,
        CommandCodes.MANAGE_QUEUE,
        AccessLevel.WRITE,
        (stream, caller) -> new QmgmtSession(jobs, stream, caller).serveCalls(true));
    registry.registerCommand(
        ServiceType.SCHEDD,
        CommandCodes.READ_QUEUE,
        AccessLevel.READ,
        (stream, caller) -> new QmgmtSession(jobs, stream, caller).serveCalls(false));
    // Jobs are matched as they arrive, so a reschedule has nothing to do.
    registry.registerCommand(
        ServiceType.SCHEDD, CommandCodes.RESCHEDULE, AccessLevel.READ, (_, _) -> {});
  }

  private void handleQuery(CedarStream stream, CallerIdentity caller) throws IOException {
    Query query = Query.of(stream.receiveAd(), ProtocolAttributes.LIMIT_RESULTS);
    boolean onlyMine = query.options().has(ProtocolAttributes.MY_JOBS) && !caller.isAdministrator();
    boolean summaryOnly = query.options().getBoolean(ProtocolAttributes.SUMMARY_ONLY, false);
    long now = Instant.now().getEpochSecond();
    boolean sumsBatches = query.options().getBoolean(BatchSummarizer.QUERY_OPTION, false);
    boolean includesServerTime =
        query.includesAttribute(ProtocolAttributes.SERVER_TIME)
            || query.options().getBoolean(ProtocolAttributes.SEND_SERVER_TIME, false);
    AdResponseWriter writer =
        new AdResponseWriter(
            query,
            ad ->
                stream
                    .putAd(includesServerTime ? ad.with(ProtocolAttributes.SERVER_TIME, now) : ad)
                    .endMessage());
    BatchSummarizer batches = new BatchSummarizer();
    JobStatusCounts matchCounts = new JobStatusCounts();
    jobs.queryJobs(
        caller,
        query.limit() == 0 ? NO_JOB : Selector.of(query.constraint()),
        query.options().getBoolean(JobStatusCounts.INCLUDE_UNMATERIALIZED_OPTION, false),
        job -> {
          if (onlyMine && !caller.user().equals(job.getString(JobAttributes.OWNER, ""))) {
            return true;
          }
          JobStatus status = JobStatus.of(job);
          matchCounts.add(status, 1);
          if (sumsBatches) {
            batches.addJob(job, status);
            return matchCounts.getTotal() != query.limit();
          }
          return summaryOnly || writer.writeAd(job);
        });
    for (ClassAd batch : batches.toAds()) {
      stream.putAd(batch).endMessage();
    }
    ClassAd.Builder summary =
        createFinalAd()
            .set(CommonAttributes.MY_TYPE, "Summary")
            .set(ProtocolAttributes.SERVER_TIME, now)
            .set(ProtocolAttributes.MY_NAME, caller.user());
    summary
        .set(CommonAttributes.NAME, jobs.getSettings().name())
        .set(CommonAttributes.MY_ADDRESS, jobs.getSettings().address());
    if (query.options().getBoolean(JobStatusCounts.UNMATERIALIZED_COUNT_ATTRIBUTE, false)) {
      summary.set(
          JobStatusCounts.UNMATERIALIZED_COUNT_ATTRIBUTE,
          jobs.countUnmaterializedJobs(caller, Selector.of(query.constraint())));
    }
    matchCounts.writeTo(summary, "");
    jobs.getStatusCounts(Optional.of(caller.user())).writeTo(summary, "My");
    jobs.getStatusCounts(Optional.empty()).writeTo(summary, "Allusers");
    stream.putAd(summary.build()).endMessage();
  }

  private void handleHistory(CedarStream stream, CallerIdentity caller) throws IOException {
    Query query = Query.of(stream.receiveAd(), ProtocolAttributes.NUM_JOB_MATCHES);
    ClassAd options = query.options();
    boolean isStreaming = options.getBoolean(ProtocolAttributes.STREAM_RESULTS, false);
    if (isStreaming) {
      stream
          .putAd(
              ClassAd.builder()
                  .set(JobAttributes.OWNER, 1)
                  .set(ProtocolAttributes.STREAM_RESULTS, true)
                  .build())
          .endMessage();
    }
    AdResponseWriter writer =
        new AdResponseWriter(
            query,
            ad -> {
              stream.putAd(ad);
              if (isStreaming) {
                stream.endMessage();
              }
            });
    Expr since = requireNonNullElse(options.lookup(ProtocolAttributes.SINCE), Value.FALSE);
    long scanLimit = options.getLong(ProtocolAttributes.SCAN_LIMIT, -1);
    // Since and ScanLimit also apply to records that the constraint rejects, so those must be read
    // too.
    Selector selector =
        since.equals(Value.FALSE) && scanLimit < 0
            ? Selector.of(query.constraint())
            : new Selector(List.of(), query.constraint());
    boolean readsAttempts =
        options
            .getString(ProtocolAttributes.HISTORY_RECORD_SOURCE, "")
            .equalsIgnoreCase("JOB_EPOCH");
    AtomicLong scannedCount = new AtomicLong();
    jobs.readHistory(
        caller,
        new HistoryQuery(
            selector.ids(),
            readsAttempts,
            options.getBoolean(ProtocolAttributes.HISTORY_READ_FORWARDS, false)),
        job ->
            scannedCount.getAndIncrement() != scanLimit
                && !Evaluator.SYSTEM.evaluate(since, job).isTrue()
                && (!selector.accepts(job, Evaluator.SYSTEM) || writer.writeAd(job)));
    stream
        .putAd(
            createFinalAd()
                .set(ProtocolAttributes.NUM_JOB_MATCHES, writer.getSentCount())
                .set(ProtocolAttributes.MALFORMED_ADS, false)
                .set(ProtocolAttributes.AD_COUNT, scannedCount.get())
                .build())
        .endMessage();
  }

  private static ClassAd.Builder createFinalAd() {
    return ClassAd.builder().set(JobAttributes.OWNER, 0).set(ProtocolAttributes.ERROR_CODE, 0);
  }

  private void handleAction(CedarStream stream, CallerIdentity caller) throws IOException {
    ClassAd request = stream.receiveAd();
    JobAction action =
        JobAction.of(request.getLong(ProtocolAttributes.JOB_ACTION, 0))
            .orElseThrow(
                () -> new Refusal(ErrorCode.UNSUPPORTED, "the queue does not support that action"));
    Expr constraint = request.lookup(ProtocolAttributes.ACTION_CONSTRAINT);
    List<JobId> ids =
        NameLists.getNames(request, ProtocolAttributes.ACTION_IDS).stream()
            .flatMap(id -> JobId.parse(id).stream())
            .toList();
    Selector selector = constraint == null ? Selector.of(ids) : Selector.of(constraint);
    Map<JobId, JobAction.Outcome> outcomes =
        jobs.applyAction(
                caller,
                action,
                selector,
                request.getString(action.reasonAttribute, ""),
                (int) request.getLong(JobAttributes.HOLD_REASON_SUB_CODE, 0))
            .join();
    boolean anyDone = outcomes.containsValue(JobAction.Outcome.DONE);
    ClassAd.Builder response =
        ClassAd.builder()
            .set(ProtocolAttributes.JOB_ACTION, action.code)
            .set(
                ProtocolAttributes.ACTION_RESULT_TYPE,
                request.getLong(ProtocolAttributes.ACTION_RESULT_TYPE, 0))
            .set(DaemonAttributes.TOTAL_JOB_ADS, jobs.getStatusCounts(Optional.empty()).getTotal())
            .set(ProtocolAttributes.ACTION_RESULT, anyDone ? 1 : 0);
    if (request.getLong(ProtocolAttributes.ACTION_RESULT_TYPE, 0) == 1) {
      outcomes.forEach((id, outcome) ->
          response.set(
              (id.isCluster() ? "cluster_" : "job_") + id.toString().replace('.', '_'),
              outcome.code));
    } else {
      response.set(ProtocolAttributes.RESULT_TOTAL_0, 0);
      for (JobAction.Outcome outcome : JobAction.Outcome.values()) {
        response.set(
            "result_total_" + outcome.code, Collections.frequency(outcomes.values(), outcome));
      }
    }
    stream.putAd(response.build()).endMessage();
    if (anyDone) {
      stream.receiveLong();
      stream.putLong(1).endMessage();
    }
  }
}
