package kuntur.execute.slot;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import kuntur.classad.ClassAd;
import kuntur.execute.attempt.ExecuteAttempt;
import kuntur.execute.resources.ResourceQuantities;
import kuntur.pool.messaging.ExecuteMessage;
import org.jspecify.annotations.Nullable;

/** A queue's active or pending claim on a slot. */
final class SlotClaim {
  final String id;
  final String queue;
  final String submitter;

  /** Its usage of concurrency limits, formatted for the slot's ad. */
  final String concurrencyLimits;

  /** The job that it was made for, and then its latest one. */
  ClassAd job;

  long grantTime;
  int activationCount;
  boolean isReusable = true;
  boolean hasPreempted;
  @Nullable ExecuteAttempt attempt;

  /** An eviction request from PREEMPT or a command. It persists even if its cause does not. */
  @Nullable EvictionRequest evictionRequest;

  /** Whether the job's Requirements have been true at some time during this attempt. */
  boolean hasMetRequirements;

  /** While the claim is pending: the slots that it preempts. */
  final List<ExecuteSlot> victims = new ArrayList<>();

  /** While the claim is pending: the parent's free resources that are reserved for it. */
  ResourceQuantities withheldResources = ResourceQuantities.NONE;

  /** The ads with which {@code START} accepted the latest job. Null until the claim is granted. */
  @Nullable StartSnapshot startSnapshot;

  SlotClaim(ExecuteMessage.Claim request) {
    id = request.claim();
    queue = request.queue();
    submitter = request.submitter();
    job = request.job();
    concurrencyLimits =
        request.limits().entrySet().stream()
            .map(limit -> limit.getKey() + (limit.getValue() == 1 ? "" : ":" + limit.getValue()))
            .collect(Collectors.joining(","));
  }

  /**
   * Returns a pending claim's {@link #withheldResources}, plus the resources of the victims that
   * have already ended.
   */
  ResourceQuantities getReservedResources() {
    return victims.stream()
        .filter(victim -> victim.claim == null)
        .map(victim -> victim.resources)
        .reduce(withheldResources, ResourceQuantities::plus);
  }
}
