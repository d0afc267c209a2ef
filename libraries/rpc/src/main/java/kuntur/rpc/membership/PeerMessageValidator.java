package kuntur.rpc.membership;

import java.util.List;
import java.util.regex.Pattern;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.SubmitterAttributes;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.QueueMessage;
import kuntur.rpc.MessageEndpoint;

/**
 * Restricts the messages that a peer may send. Its certificate identifies it, and no message may
 * claim another identity.
 */
record PeerMessageValidator(MessageEndpoint.Peer peer) {
  private static final Pattern SLOT_PREFIX = Pattern.compile("slot\\d+(_\\d+)?@");

  void validateMessage(Object message) {
    boolean isAllowed =
        switch (peer.roleType()) {
          case MANAGER -> mayManagerSend(message);
          case QUEUE -> mayQueueSend(message);
          case MACHINE -> mayMachineSend(message);
        };
    if (!isAllowed) {
      throw new Refusal(
          ErrorCode.PERMISSION_DENIED,
          peer
              + " sent a message, "
              + message.getClass().getSimpleName()
              + ", that it is not authorized to send");
    }
  }

  private static boolean mayManagerSend(Object message) {
    return switch (message) {
      case QueueMessage.SignificantAttributes _,
          QueueMessage.Match _,
          QueueMessage.NextPage _,
          QueueMessage.StopReuse _,
          ExecuteMessage.Reliability _ ->
          true;
      default -> false;
    };
  }

  private boolean mayQueueSend(Object message) {
    return switch (message) {
      case ManagerMessage.Demand demand -> isPeerName(demand.queue());
      case ManagerMessage.LimitsInUse limits -> isPeerName(limits.queue());
      case ManagerMessage.Declined _, ManagerMessage.AttemptReport _ -> true;
      case ManagerMessage.Advertise(String source, List<ClassAd> ads) ->
          source.equals(ManagerMessage.Advertise.getQueueSource(peer.name()))
              && ads.stream().allMatch(this::isPeerQueueAd);
      case ExecuteMessage.Claim claim -> isPeerName(claim.queue());
      case ExecuteMessage.Release release -> isPeerName(release.queue());
      case ExecuteMessage.Activate command ->
          isPeerName(command.queue()) && isPeerAttempt(command.attempt());
      case ExecuteMessage.AttemptCommand command -> isPeerAttempt(command.attempt());
      default -> false;
    };
  }

  private boolean mayMachineSend(Object message) {
    return switch (message) {
      case ManagerMessage.Slots slots ->
          isPeerName(slots.machine())
              && slots.changed().stream().allMatch(slot -> isPeerSlot(slot.ad()))
              && slots.removed().stream().allMatch(this::isPeerSlot);
      case QueueMessage.AttemptResync(
              String machine,
              List<QueueMessage.ReportedAttempt> attempts) ->
          isPeerName(machine)
              && attempts.stream().allMatch(reportedAttempt -> isPeerSlot(reportedAttempt.slot()));
      case QueueMessage.ClaimGranted grant ->
          isPeerName(grant.machine()) && isPeerSlot(grant.slot());
      case QueueMessage.ClaimEnded ended -> isPeerName(ended.machine());
      case QueueMessage.Ended ended ->
          isPeerName(ended.machine()) && ended.reusableSlot().stream().allMatch(this::isPeerSlot);
      case QueueMessage.AttemptUpdate update -> isPeerName(update.machine());
      default -> false;
    };
  }

  private boolean isPeerName(String name) {
    return name.equals(peer.name());
  }

  /** An attempt's id ends in its queue's name. */
  private boolean isPeerAttempt(String attempt) {
    return attempt.contains("#") && isPeerName(attempt.substring(attempt.indexOf('#') + 1));
  }

  private boolean isPeerQueueAd(ClassAd ad) {
    return switch (getLiteralString(ad, CommonAttributes.MY_TYPE)) {
      case "Scheduler" -> isPeerName(getLiteralString(ad, CommonAttributes.NAME));
      case "Submitter" -> isPeerName(getLiteralString(ad, SubmitterAttributes.SCHEDD_NAME));
      default -> false;
    };
  }

  private boolean isPeerSlot(ClassAd slot) {
    return isPeerSlot(getLiteralString(slot, CommonAttributes.NAME));
  }

  private boolean isPeerSlot(String name) {
    var matcher = SLOT_PREFIX.matcher(name);
    return matcher.lookingAt() && isPeerName(name.substring(matcher.end()));
  }

  /**
   * Returns the empty string unless the attribute is a string literal: an expression could evaluate
   * to another name later.
   */
  private static String getLiteralString(ClassAd ad, String name) {
    String value = ad.getString(name, "");
    return Expr.of(value).equals(ad.lookup(name)) ? value : "";
  }
}
