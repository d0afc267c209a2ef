package kuntur.queue.settings;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.pool.RoleNames;
import kuntur.pool.log.LogFormat;
import kuntur.queue.files.TransferLimits;
import kuntur.queue.policy.SubmitRules;
import kuntur.queue.policy.SystemPolicy;

/** The configuration of a queue. */
public record QueueSettings(
    String name,
    String host,
    String address,
    String uidDomain,
    Path spool,
    List<String> machineAttributes,
    long machineAttributeHistoryLength,
    long maxJobsPerSubmission,
    long maxJobsPerOwner,
    Duration policyInterval,
    SystemPolicy policy,
    SubmitRules submitRules,
    LogFormat logFormat,
    TransferLimits transferLimits,
    ClassAd extraAttributes) {

  /** Reads the settings of the queue that tools reach at {@code address}. */
  public static QueueSettings from(Config config, String address) {
    return new QueueSettings(
        RoleNames.getQueueName(config),
        RoleNames.getHostName(config),
        address,
        config.getString("UID_DOMAIN").orElse(RoleNames.getHostName(config)),
        config.getPath("SPOOL"),
        config.getList("SYSTEM_JOB_MACHINE_ATTRS"),
        config.integer("SYSTEM_JOB_MACHINE_ATTRS_HISTORY_LENGTH"),
        config.integer("MAX_JOBS_PER_SUBMISSION"),
        config.integer("MAX_JOBS_PER_OWNER"),
        Duration.ofSeconds(Math.max(1, config.integer("PERIODIC_EXPR_INTERVAL"))),
        SystemPolicy.from(config),
        SubmitRules.from(config),
        LogFormat.from(config.getList("DEFAULT_USERLOG_FORMAT_OPTIONS")),
        TransferLimits.from(config),
        RoleNames.readListedAttributes(config, "SCHEDD_ATTRS", List.of("")));
  }
}
