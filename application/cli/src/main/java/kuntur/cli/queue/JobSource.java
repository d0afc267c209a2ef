package kuntur.cli.queue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import kuntur.cedar.AdSink;
import kuntur.cedar.Query;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.cli.output.AdSource;
import kuntur.pool.BatchSummarizer;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusCounts;

/** A queue, or a file of job ads that is queried like one. */
interface JobSource {
  /** Runs {@code query} with the semantics of {@link QueueClient#query}. */
  ClassAd query(Query query, AdSink sink) throws IOException;

  static JobSource of(String name, AdSource file) {
    List<ClassAd> allJobs = new ArrayList<>();
    return (query, sink) -> {
      if (allJobs.isEmpty()) {
        file.fetch(Query.where(Value.TRUE), allJobs::add);
        allJobs.sort(Comparator.comparing(JobId::of));
      }
      List<ClassAd> jobs =
          allJobs.stream()
              .filter(job -> Evaluator.SYSTEM.evaluate(query.constraint(), job).isTrue())
              .limit(query.limit() < 0 ? Long.MAX_VALUE : query.limit())
              .toList();
      JobStatusCounts jobCounts = new JobStatusCounts();

      for (ClassAd job : jobs) {
        jobCounts.add(JobStatus.of(job), 1);
      }
      for (ClassAd ad :
          query.options().has(BatchSummarizer.QUERY_OPTION) ? BatchSummarizer.of(jobs) : jobs) {
        sink.accept(ad);
      }
      ClassAd.Builder summary = ClassAd.builder().set(CommonAttributes.NAME, name);
      jobCounts.writeTo(summary, "");
      return summary.build();
    };
  }
}
