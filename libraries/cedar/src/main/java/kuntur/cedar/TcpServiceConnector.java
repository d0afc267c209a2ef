package kuntur.cedar;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import kuntur.cedar.security.ClientHandshake;
import kuntur.cedar.security.TokenFiles;
import kuntur.cedar.wire.AddressFile;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.ServiceType;
import kuntur.cedar.wire.SinfulAddress;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.config.Config;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.RoleNames;

/**
 * Connects over TCP to a Kuntur or HTCondor pool. Services are located through address files or by
 * querying the collector.
 */
final class TcpServiceConnector implements ServiceConnector {
  private final Config config;
  private final ClientHandshake handshake;
  private final Optional<String> collectorHosts;
  private final Map<List<Object>, SinfulAddress> addressCache = new ConcurrentHashMap<>();

  /** If {@code collectorHosts} is empty, the addresses come from the configuration. */
  TcpServiceConnector(Config config, Map<String, String> env, Optional<String> collectorHosts) {
    this.config = config;
    this.collectorHosts = collectorHosts;
    handshake = new ClientHandshake(new TokenFiles(config, env));
  }

  @Override
  public CedarStream openStream(ServiceType service, String target, int command)
      throws IOException {
    List<Object> key = List.of(service, target);
    // A restarted service has a new address, so the cache entry is restored only on success.
    SinfulAddress cached = addressCache.remove(key);
    List<SinfulAddress> candidates =
        new ArrayList<>(
            service == ServiceType.COLLECTOR
                ? getCollectorAddresses()
                : List.of(cached == null ? locateService(service, target) : cached));
    candidates.sort(Comparator.comparing(address -> !address.equals(cached)));
    // A standby does not listen, so the collector that accepts the connection is the primary's.
    while (true) {
      SinfulAddress address = candidates.removeFirst();
      try {
        CedarStream stream = handshake.connect(address, command).stream();
        addressCache.put(key, address);
        return stream;
      } catch (IOException | Refusal e) {
        if (candidates.isEmpty()) {
          throw e;
        }
      }
    }
  }

  @Override
  public Optional<SinfulAddress> findLastAddress(ServiceType service, String target) {
    return Optional.ofNullable(addressCache.get(List.<Object>of(service, target)));
  }

  private SinfulAddress locateService(ServiceType service, String target) throws IOException {

    String name =
        service == ServiceType.NEGOTIATOR
            ? ""
            : target.isEmpty() && service == ServiceType.SCHEDD
                ? config.getString("SCHEDD_HOST").orElse("")
                : target;
    if (name.startsWith("<")) {
      return parseAddress(name);
    }
    Optional<String> fileAddress =
        name.isEmpty() && collectorHosts.isEmpty()
            ? AddressFile.of(service, config).readAddress()
            : Optional.empty();
    return fileAddress.isPresent()
        ? parseAddress(fileAddress.get())
        : queryServiceAddress(service, name);
  }

  private List<SinfulAddress> getCollectorAddresses() throws IOException {
    List<SinfulAddress> addresses = new ArrayList<>();
    for (String host :
        collectorHosts
            .map(hosts -> List.of(hosts.split(",", -1)))
            .orElseGet(() -> config.getList("COLLECTOR_HOST"))) {
      addresses.add(resolveCollectorAddress(parseAddress(host)));
    }
    if (addresses.isEmpty()) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION, "no pool is named; set COLLECTOR_HOST, or use -pool");
    }
    return addresses;
  }

  private SinfulAddress resolveCollectorAddress(SinfulAddress configured) throws IOException {
    return configured.port() != 0
        ? configured
        : parseAddress(
            AddressFile.of(ServiceType.COLLECTOR, config)
                .readAddress()
                .orElseThrow(
                    () -> new Refusal(ErrorCode.UNAVAILABLE, "the collector has not started")));
  }

  private SinfulAddress parseAddress(String address) {
    return SinfulAddress.parse(address, (int) config.integer("COLLECTOR_PORT"));
  }

  private SinfulAddress queryServiceAddress(ServiceType service, String name) throws IOException {
    Expr constraint =
        name.isEmpty()
            ? Value.TRUE
            : Expr.parse(
                "Name == %1$s || Machine == %1$s || splitSlotName(Name)[1] == %1$s"
                    .formatted(Expr.of(name).toExactSyntax()));
    Map<String, ClassAd> byAddress = new HashMap<>();
    PoolClient.fromConnector(this)
        .manager()
        .query(
            service.adType,
            Query.where(constraint)
                .select(
                    List.of(
                        CommonAttributes.NAME,
                        CommonAttributes.MACHINE,
                        CommonAttributes.MY_ADDRESS)),
            ad -> byAddress.put(ad.getString(CommonAttributes.MY_ADDRESS, ""), ad));
    List<ClassAd> ads = List.copyOf(byAddress.values());
    String preferredName = name.isEmpty() ? RoleNames.getHostName(config) : name;
    List<ClassAd> matches =
        ads.size() == 1
            ? ads
            : ads.stream()
                .filter(ad ->
                    ad.getString(
                            name.isEmpty() ? CommonAttributes.MACHINE : CommonAttributes.NAME, "")
                        .equalsIgnoreCase(preferredName))
                .toList();
    if (matches.size() != 1) {
      throw new Refusal(
          ads.isEmpty() ? ErrorCode.NOT_FOUND : ErrorCode.INVALID_ARGUMENT,
          ads.isEmpty()
              ? "the pool has no "
                  + service.roleName
                  + (name.isEmpty() ? "" : " \"" + name + "\"")
                  + "; condor_status -any lists what it has"
              : "the pool has more than one "
                  + service.roleName
                  + ". Choose with -name: "
                  + ads.stream()
                      .map(ad -> ad.getString(CommonAttributes.NAME, ""))
                      .sorted()
                      .limit(10)
                      .collect(Collectors.joining(", ")));
    }
    return parseAddress(matches.getFirst().getString(CommonAttributes.MY_ADDRESS, ""));
  }
}
