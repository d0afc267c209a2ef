package kuntur.cedar.wire;

import java.net.ProtocolException;
import java.util.Locale;
import java.util.stream.Stream;

/** The service that a connection addresses. Several services handle the same command codes. */
public enum ServiceType {
  MASTER("master", "DaemonMaster"),
  COLLECTOR("manager", "Collector"),
  NEGOTIATOR("manager", "Negotiator"),
  SCHEDD("queue", "Scheduler"),
  STARTD("execute role", "Machine");

  /** The name of the Kuntur role that provides the service. */
  public final String roleName;

  /** The {@code MyType} of the ads that have its address. */
  public final String adType;

  ServiceType(String roleName, String adType) {
    this.adType = adType;
    this.roleName = roleName;
  }

  /** The shared-port id. */
  public String getSharedPortId() {
    return name().toLowerCase(Locale.ROOT);
  }

  /**
   * Returns the service for {@code sharedPortId}, ignoring the machine name that may follow a dot.
   */
  public static ServiceType fromSharedPortId(String sharedPortId) throws ProtocolException {
    return Stream.of(values())
        .filter(service -> (sharedPortId + ".").startsWith(service.getSharedPortId() + "."))
        .findAny()
        .orElseThrow(() -> new ProtocolException("there is no such service"));
  }
}
