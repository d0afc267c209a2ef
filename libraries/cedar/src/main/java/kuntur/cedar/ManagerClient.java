package kuntur.cedar;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import kuntur.cedar.wire.AdvertisedAdType;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.pool.ErrorCode;
import kuntur.pool.MatchAnalysis;
import kuntur.pool.Refusal;

/** Client for the manager: a pool's ads and its users' priorities. */
public final class ManagerClient {
  private final PoolClient pool;

  ManagerClient(PoolClient pool) {
    this.pool = pool;
  }

  /**
   * Passes the ads of one {@code MyType}, such as Machine, Scheduler, Accounting or Any, to {@code
   * sink}.
   */
  public void query(String type, Query query, AdSink sink) throws IOException {
    int command = CommandCodes.QUERY_BY_TYPE.getOrDefault(type, CommandCodes.QUERY_ANY_ADS);
    // HTCondor's collector has accounting ads only as of the last negotiation cycle.
    ServiceType service =
        command == CommandCodes.QUERY_ACCOUNTING_ADS
            ? ServiceType.NEGOTIATOR
            : ServiceType.COLLECTOR;
    try (CedarStream stream = pool.openStream(service, command)) {
      stream
          .putAd(
              query
                  .withOption(CommonAttributes.TARGET_TYPE, Expr.of(type))
                  .toRequest(ProtocolAttributes.LIMIT_RESULTS))
          .endMessage();
      while (stream.getLong() != 0) {
        sink.accept(stream.getAd());
      }
    }
  }

  /** Analyzes how {@code job} matches every slot. */
  public MatchAnalysis analyzeJob(ClassAd job) throws IOException {
    return analyzeJob(job, false);
  }

  /**
   * Analyzes {@code job} only if no slot could ever run it, a case that is much faster to rule out.
   */
  public Optional<MatchAnalysis> analyzeJobIfUnmatchable(ClassAd job) throws IOException {
    return Optional.of(analyzeJob(job, true))
        .filter(analysis -> analysis.outlook() == MatchAnalysis.MatchAvailability.NEVER);
  }

  private MatchAnalysis analyzeJob(ClassAd job, boolean onlyIfUnmatchable) throws IOException {
    try (CedarStream stream = pool.openStream(ServiceType.NEGOTIATOR, CommandCodes.ANALYZE_JOB)) {
      return MatchAnalysis.of(
          stream.putAd(job).putLong(onlyIfUnmatchable ? 1 : 0).endMessage().receiveAd());
    }
  }

  public void setPriorityFactor(String submitter, double factor) throws IOException {
    try (CedarStream stream =
        pool.openStream(ServiceType.NEGOTIATOR, CommandCodes.SET_PRIORITY_FACTOR)) {
      ClassAd response = stream.putString(submitter).putDouble(factor).endMessage().receiveAd();
      if (response.getLong(ProtocolAttributes.ERROR_CODE, 0) != 0) {
        throw new Refusal(
            ErrorCode.UNKNOWN,
            response.getString(ProtocolAttributes.ERROR_STRING, "the manager refused"));
      }
    }
  }

  /** Sets the real priority, which the factor multiplies. */
  public void setPriority(String submitter, double priority) throws IOException {
    setSubmitterValue(CommandCodes.SET_PRIORITY, submitter, priority);
  }

  public void setAccumulatedUsage(String submitter, double seconds) throws IOException {
    setSubmitterValue(CommandCodes.SET_ACCUMULATED_USAGE, submitter, seconds);
  }

  /**
   * Sets the submitter's floor: it is served first until it holds {@code slotWeight}. 0 removes the
   * floor.
   */
  public void setFloor(String submitter, long slotWeight) throws IOException {
    setWeightLimit(CommandCodes.SET_FLOOR, submitter, slotWeight);
  }

  /** Limits the submitter to {@code slotWeight}. -1 removes the ceiling. */
  public void setCeiling(String submitter, long slotWeight) throws IOException {
    setWeightLimit(CommandCodes.SET_CEILING, submitter, slotWeight);
  }

  private void setWeightLimit(int command, String submitter, long slotWeight) throws IOException {
    try (CedarStream stream = pool.openStream(ServiceType.NEGOTIATOR, command)) {
      stream.putString(submitter).putLong(slotWeight).endMessage().awaitCompletion();
    }
  }

  public void resetUsage(String submitter) throws IOException {
    pool.sendCommand(ServiceType.NEGOTIATOR, CommandCodes.RESET_USAGE, submitter);
  }

  public void resetAllUsage() throws IOException {
    pool.sendCommand(ServiceType.NEGOTIATOR, CommandCodes.RESET_ALL_USAGE);
  }

  public void deleteSubmitter(String submitter) throws IOException {
    pool.sendCommand(ServiceType.NEGOTIATOR, CommandCodes.DELETE_USER, submitter);
  }

  private void setSubmitterValue(int command, String submitter, double value) throws IOException {
    try (CedarStream stream = pool.openStream(ServiceType.NEGOTIATOR, command)) {
      stream.putString(submitter).putDouble(value).endMessage().awaitCompletion();
    }
  }

  /**
   * Sends ads to the collector with one of the update or invalidate commands of {@link
   * AdvertisedAdType}.
   */
  public void advertise(int command, List<ClassAd> ads) throws IOException {
    try (CedarStream stream = pool.openStream(ServiceType.COLLECTOR, command)) {
      for (int i = 0; i < ads.size(); i++) {
        stream
            .putAd(ads.get(i))
            .endMessage()
            .putLong(i + 1 < ads.size() ? command : CommandCodes.NOP);
      }
      stream.endMessage().awaitCompletion();
    }
  }
}
