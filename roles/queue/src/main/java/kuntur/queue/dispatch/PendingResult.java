package kuntur.queue.dispatch;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.pool.AdLists;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.filetransfer.StagedFile;
import kuntur.pool.messaging.AttemptResult;
import kuntur.queue.files.StagedOutputs;
import kuntur.queue.jobs.QueuedJob;

/**
 * The result of an attempt whose outputs are staged. It is committed in the job's ad before any
 * output is published, so that after a crash the queue publishes the rest and does not run the job
 * again.
 *
 * @param machine where the node that decided the result ran
 * @param endTime when the queue received the result, in Unix seconds
 */
record PendingResult(String machine, AttemptResult result, long endTime, StagedOutputs outputs) {
  // The attribute names of the stored form.
  private static final String FILES_FIELD = "Files";
  private static final String MACHINE_FIELD = "Machine";
  private static final String RESULT_FIELD = "Result";
  private static final String END_TIME_FIELD = "EndTime";
  private static final String FAILURE_FIELD = "Failure";
  private static final String IS_OUTPUT_ABSENT_FIELD = "IsOutputAbsent";

  static Optional<PendingResult> find(ClassAd job) {
    if (!job.has(QueuedJob.PENDING_RESULT)) {
      return Optional.empty();
    }
    ClassAd ad = AdLists.getAd(job, QueuedJob.PENDING_RESULT);
    List<StagedFile> files =
        AdLists.getStringRows(ad, FILES_FIELD).stream()
            .map(row ->
                new StagedFile(
                    row.get(0), row.get(1), Boolean.parseBoolean(row.get(2)), row.get(3)))
            .toList();
    return Optional.of(
        new PendingResult(
            ad.getString(MACHINE_FIELD, ""),
            AttemptResult.fromAd(AdLists.getAd(ad, RESULT_FIELD)),
            ad.getLong(END_TIME_FIELD, 0),
            new StagedOutputs(
                files,
                HoldOrEvictReason.find(ad, FAILURE_FIELD),
                ad.getBoolean(IS_OUTPUT_ABSENT_FIELD, false),
                Map.of())));
  }

  ClassAd addTo(ClassAd job) {
    List<Expr> files = new ArrayList<>();
    for (StagedFile file : outputs.files()) {
      files.add(
          AdLists.fromStrings(
              List.of(
                  file.path(),
                  file.destination(),
                  Boolean.toString(file.isWrittenInPlace()),
                  file.replacedVersion())));
    }
    ClassAd.Builder ad =
        ClassAd.builder()
            .set(MACHINE_FIELD, machine)
            .set(RESULT_FIELD, new Expr.AdExpr(result.toAd()))
            .set(END_TIME_FIELD, endTime)
            .set(FILES_FIELD, new Expr.ListExpr(files))
            .set(IS_OUTPUT_ABSENT_FIELD, outputs.isOutputAbsent());
    outputs.failure().ifPresent(cause -> ad.set(FAILURE_FIELD, cause.toExpr()));
    return job.with(QueuedJob.PENDING_RESULT, new Expr.AdExpr(ad.build()));
  }

  PendingResult withPublishFailure(Optional<HoldOrEvictReason> failure) {
    return failure.isEmpty()
        ? this
        : new PendingResult(
            machine, result, endTime, outputs.mergeWith(StagedOutputs.ofFailure(failure)));
  }
}
