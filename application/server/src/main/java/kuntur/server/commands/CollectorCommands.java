package kuntur.server.commands;

import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import kuntur.cedar.wire.AdvertisedAdType;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.cedar.wire.SinfulAddress;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.DaemonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.classad.attributes.SubmitterAttributes;
import kuntur.manager.AdCollector;
import kuntur.manager.ManagerRole;
import kuntur.pool.AccessLevel;
import kuntur.pool.RoleNames;
import kuntur.pool.messaging.EventLoop;
import kuntur.server.listener.CommandRegistry;

/** The collector's commands: ad queries, updates and invalidations. */
public record CollectorCommands(EventLoop loop, ManagerRole role, SinfulAddress localAddress) {
  private static final Map<String, ServiceType> SERVICE_BY_TYPE =
      Map.of(
          "Machine",
          ServiceType.STARTD,
          "StartD",
          ServiceType.STARTD,
          "Scheduler",
          ServiceType.SCHEDD,
          "Submitter",
          ServiceType.SCHEDD,
          "DaemonMaster",
          ServiceType.MASTER);

  public void register(CommandRegistry registry) {
    AdQueryHandler queries = new AdQueryHandler(this::getAds, this::rewriteAddress);
    queries.register(registry, ServiceType.COLLECTOR, CommandCodes.QUERY_BY_TYPE.values());
    queries.register(
        registry,
        ServiceType.NEGOTIATOR,
        List.of(CommandCodes.QUERY_ACCOUNTING_ADS, CommandCodes.QUERY_NEGOTIATOR_ADS));
    for (AdvertisedAdType type : AdvertisedAdType.values()) {
      for (int command : List.of(type.updateCommand, type.invalidateCommand)) {
        registry.registerCommand(
            ServiceType.COLLECTOR,
            command,
            AccessLevel.ADMINISTER,
            (stream, _) -> handleUpdates(command, stream));
      }
    }
  }

  private Stream<ClassAd> getAds(String type) {
    AdCollector directory = role.getCollector();
    Predicate<ClassAd> isOfType =
        ad -> ad.getString(CommonAttributes.MY_TYPE, "").equalsIgnoreCase(type);
    Stream<ClassAd> advertised = role.getAdvertisedAds().streamAds();
    return switch (type) {
      case "Machine" ->
          Stream.of(directory.streamSlots().toList(), advertised.filter(isOfType).toList())
              .flatMap(List::stream);
      case "Accounting" ->
          Stream.concat(
              loop.supplyAsync(role::getAccountingAds).join().stream(),
              advertised.filter(isOfType));
      case "Any" ->
          Stream.concat(
              Stream.concat(directory.streamNonSlotAds(), advertised), directory.streamSlots());
      case "Generic" ->
          advertised.filter(ad ->
              !CommandCodes.QUERY_BY_TYPE.containsKey(ad.getString(CommonAttributes.MY_TYPE, "")));
      default -> Stream.concat(directory.streamNonSlotAds(), advertised).filter(isOfType);
    };
  }

  /**
   * Other machines accept no connections, so their ads get the address of this port, which relays
   * requests.
   */
  private ClassAd rewriteAddress(ClassAd ad) {
    ServiceType service = SERVICE_BY_TYPE.get(ad.getString(CommonAttributes.MY_TYPE, ""));
    if (service == null || ad.has(DaemonAttributes.UPDATES_TOTAL)) {
      return ad;
    }
    String name =
        service == ServiceType.STARTD
            ? RoleNames.getMachineNameOfSlot(ad)
            : ad.getString(
                SubmitterAttributes.SCHEDD_NAME, ad.getString(CommonAttributes.NAME, ""));
    boolean isLocal =
        ad.getString(CommonAttributes.MACHINE, "").equals(localAddress.alias())
            && ad.getString(CommonAttributes.MY_ADDRESS, "")
                .equals(localAddress.forService(service).toString());
    ClassAd.Builder rewritten = ad.toBuilder();
    for (String attribute :
        List.of(
            CommonAttributes.MY_ADDRESS,
            DaemonAttributes.SCHEDD_IP_ADDR,
            MachineAttributes.STARTD_IP_ADDR)) {
      if (!isLocal && ad.has(attribute)) {
        rewritten.set(attribute, localAddress.forService(service, name).toString());
      }
    }
    return isLocal ? ad : rewritten.build();
  }

  /** After an ad, a client may send another command on the same connection. */
  private void handleUpdates(int firstCommand, CedarStream stream) throws IOException {
    try {
      for (int command = firstCommand; command != CommandCodes.NOP; command = stream.getInt()) {
        AdvertisedAdType type =
            AdvertisedAdType.fromCommand(command)
                .orElseThrow(() ->
                    new ProtocolException(
                        "only another ad command may follow an ad command on a connection"));
        ClassAd ad = stream.receiveAd();
        if (command == type.updateCommand) {
          role.getAdvertisedAds()
              .putAd(
                  type == AdvertisedAdType.GENERIC
                      ? ad
                      : ad.with(CommonAttributes.MY_TYPE, type.myType));
        } else {
          role.getAdvertisedAds()
              .invalidateAds(
                  type == AdvertisedAdType.GENERIC
                      ? ad.getString(CommonAttributes.TARGET_TYPE, "")
                      : type.myType,
                  ad);
        }
      }
    } catch (EOFException _) {
      // Some clients end by disconnecting.
    }
  }
}
