package kuntur.server.commands;

import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import kuntur.cedar.Query;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.DaemonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.AccessLevel;
import kuntur.pool.RoleNames;
import kuntur.server.listener.CommandRegistry;

/** Handles collector queries for one ad type or for several. */
record AdQueryHandler(
    Function<String, Stream<ClassAd>> adsOfType, UnaryOperator<ClassAd> addressRewriter) {
  private static final Pattern MACHINE_ATTRIBUTE_PATTERN =
      Pattern.compile(
          "(?i)(Total|Detected|OpSys|Condor(Version|Platform)|Arch$|Machine$|MyAddress$).*");

  void register(CommandRegistry registry, ServiceType service, Collection<Integer> commands) {
    CommandCodes.QUERY_BY_TYPE.forEach((type, command) -> {
      if (commands.contains(command)) {
        registry.registerCommand(
            service, command, AccessLevel.READ, (stream, _) -> handleQuery(type, stream));
      }
    });
    registry.registerCommand(
        service,
        CommandCodes.QUERY_MULTIPLE_ADS,
        AccessLevel.READ,
        (stream, _) -> handleQuery("Any", stream));
  }

  private void handleQuery(String commandAdType, CedarStream stream) throws IOException {
    ClassAd request = stream.receiveAd();
    boolean usesTargetType = commandAdType.equals("Any") || commandAdType.equals("Generic");
    for (String type :
        usesTargetType
            ? DelimitedLists.split(request.getString(CommonAttributes.TARGET_TYPE, commandAdType))
            : List.of(commandAdType)) {
      // A query for several types may have a constraint, projection and limit for each.
      ClassAd.Builder typeRequest = request.toBuilder();
      for (String attribute :
          List.of(
              CommonAttributes.REQUIREMENTS,
              ProtocolAttributes.PROJECTION,
              ProtocolAttributes.LIMIT_RESULTS)) {
        Optional.ofNullable(request.lookup(type + attribute))
            .ifPresent(value -> typeRequest.set(attribute, value));
      }
      sendAds(type, Query.of(typeRequest.build(), ProtocolAttributes.LIMIT_RESULTS), stream);
    }
    stream.putLong(0).endMessage();
  }

  private void sendAds(String type, Query query, CedarStream stream) {
    AdResponseWriter writer = new AdResponseWriter(query, ad -> stream.putLong(1).putAd(ad));
    boolean includesAddress =
        query.includesAttribute(CommonAttributes.MY_ADDRESS)
            || query.includesAttribute(DaemonAttributes.SCHEDD_IP_ADDR)
            || query.includesAttribute(MachineAttributes.STARTD_IP_ADDR);
    Iterator<ClassAd> ads =
        (type.equalsIgnoreCase("StartD") ? createStartdAds() : adsOfType.apply(type)).iterator();
    for (boolean shouldContinue = true; shouldContinue && ads.hasNext(); ) {
      ClassAd ad = ads.next();
      shouldContinue =
          !Evaluator.SYSTEM.evaluate(query.constraint(), ad).isTrue()
              || writer.writeAd(includesAddress ? addressRewriter.apply(ad) : ad);
    }
  }

  /** Returns one ad per execute role, with the machine-wide attributes of its slots. */
  private Stream<ClassAd> createStartdAds() {
    Set<String> seenMachines = new HashSet<>();
    return adsOfType
        .apply("Machine")
        .filter(slot -> seenMachines.add(RoleNames.getMachineNameOfSlot(slot)))
        .map(slot -> {
          ClassAd.Builder ad =
              ClassAd.builder()
                  .set(CommonAttributes.MY_TYPE, "StartD")
                  .set(CommonAttributes.NAME, RoleNames.getMachineNameOfSlot(slot));
          slot.forEach((name, value) -> {
            if (MACHINE_ATTRIBUTE_PATTERN.matcher(name).matches()
                && !name.startsWith("TotalSlot")) {
              ad.set(name, value);
            }
          });
          return ad.build();
        });
  }
}
