package kuntur.execute.cron;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import kuntur.classad.ClassAd;
import kuntur.pool.NameLists;
import kuntur.pool.messaging.EventLoop;

/** A role's cron jobs. Confined to that role's event loop. */
public final class CronJobManager {
  /** Receives the scripts' ads. */
  public interface CronAdPublisher {
    /** Replaces the script's last ad of that name. */
    void publishAd(CronJobSettings script, String name, ClassAd ad);

    /** Removes the ads of a script that is no longer configured. */
    void withdrawAds(CronJobSettings script);
  }

  private final EventLoop loop;
  private final String poolTag;
  private final CronAdPublisher adPublisher;
  private final Map<String, CronJob> jobsByName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  public CronJobManager(EventLoop loop, String poolTag, CronAdPublisher adPublisher) {
    this.loop = loop;
    this.poolTag = poolTag;
    this.adPublisher = adPublisher;
  }

  /** Replaces the set of scripts. One whose settings are unchanged keeps running. */
  public void configure(List<CronJobSettings> jobSettings) {
    for (CronJob job : List.copyOf(jobsByName.values())) {
      if (jobSettings.contains(job.getSettings())) {
        job.handleReconfig();
      } else {
        job.stop();
        jobsByName.remove(job.getSettings().name());
        if (jobSettings.stream()
            .noneMatch(settings -> settings.name().equals(job.getSettings().name()))) {
          adPublisher.withdrawAds(job.getSettings());
        }
      }
    }
    jobSettings.forEach(settings ->
        jobsByName.computeIfAbsent(
            settings.name(), _ -> new CronJob(loop, settings, poolTag, adPublisher)));
  }

  public Set<String> getJobNames() {
    return NameLists.toCaseInsensitiveSet(jobsByName.keySet());
  }

  /**
   * Runs the script {@code name} now, if it exists. The future completes with the error messages,
   * or an empty string.
   */
  public Optional<CompletableFuture<String>> runJob(String name) {
    return Optional.ofNullable(jobsByName.get(name)).map(CronJob::startRun);
  }
}
