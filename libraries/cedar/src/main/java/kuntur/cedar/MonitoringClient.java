package kuntur.cedar;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.pool.BatchSummarizer;
import kuntur.pool.JobId;
import kuntur.pool.JobStateChanges;
import kuntur.pool.JobStatus;

/** The queries that a monitoring program polls. Only Kuntur supports them. */
public record MonitoringClient(PoolClient pool) {
  /**
   * Returns the ads of {@link BatchSummarizer}. A cluster is counted in the batch of its first job.
   */
  public List<ClassAd> fetchBatches() throws IOException {
    try (CedarStream stream =
        pool.openStream(ServiceType.SCHEDD, CommandCodes.QUERY_BATCHES).endMessage()) {
      List<ClassAd> batches = new ArrayList<>();
      while (!stream.isAtEndOfMessage()) {
        batches.add(stream.getAd());
      }
      return batches;
    }
  }

  /**
   * Returns the job state changes after {@code cursor}, waiting up to a few seconds for one. An
   * empty cursor returns immediately.
   */
  public JobStateChanges pollChanges(String cursor) throws IOException {
    try (CedarStream stream = pool.openStream(ServiceType.SCHEDD, CommandCodes.QUERY_CHANGES)) {
      String nextCursor =
          stream
              .putAd(ClassAd.EMPTY.with(ProtocolAttributes.CURSOR, cursor))
              .endMessage()
              .getString();
      boolean hasGap = stream.getLong() != 0;
      List<JobStateChanges.Item> items = new ArrayList<>();
      while (!stream.isAtEndOfMessage()) {
        items.add(
            new JobStateChanges.Item(
                stream.getString(),
                new JobId(stream.getInt(), stream.getInt()),
                stream.getString(),
                JobStatus.valueOf(stream.getString()),
                stream.getLong() != 0,
                stream.getLong()));
      }
      return new JobStateChanges(items, nextCursor, hasGap);
    }
  }

  /**
   * Returns a machine's reliability record: {@code Score}, the success and failure weights {@code
   * Good} and {@code Bad}, and in {@code KeptOff} who is excluded from the machine.
   */
  public ClassAd fetchMachineRecord(String machine) throws IOException {
    return pool.exchangeAds(
        ServiceType.NEGOTIATOR,
        CommandCodes.QUERY_MACHINE_RECORD,
        ClassAd.EMPTY.with(CommonAttributes.NAME, machine));
  }
}
