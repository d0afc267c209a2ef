package kuntur.cli.framework;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import kuntur.cedar.PoolClient;
import kuntur.cedar.Query;
import kuntur.cedar.wire.LocalSocket;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.config.Config;
import kuntur.pool.Refusal;
import kuntur.pool.RoleNames;
import kuntur.rpc.LocalRoleNames;
import org.jspecify.annotations.Nullable;

/** Resolves the configuration and the options {@code -pool} and {@code -name} to a pool client. */
public final class PoolOptions {
  static {
    LocalSocket.prepareInBackground();
  }

  private final CommandContext context;
  private final List<String> poolAddresses = new ArrayList<>();
  private final List<String> names = new ArrayList<>();
  private String allMachinesAdType = "";
  private @Nullable Config config;

  public PoolOptions(CommandContext context) {
    this.context = context;
  }

  /** Adds the two options to a command line. */
  public OptionParser declareOptions(OptionParser parser) {
    return parser
        .valueOption(
            "p|ool",
            "HOST[:PORT]",
            "the manager of another pool, Kuntur's or HTCondor's",
            this::addPool)
        .valueOption("n|ame", "NAME", "a queue or machine of the pool", this::addName);
  }

  public void addPool(String address) {
    poolAddresses.add(address);
  }

  public void addName(String name) {
    names.add(name);
  }

  public Config getConfig() {
    if (config == null) {
      config = Config.load(context.env(), context.workingDirectory());
    }
    return config;
  }

  public List<String> getNames() {
    return List.copyOf(names);
  }

  /**
   * Makes {@link #runOnEachMachine} address every machine that has an ad of type {@code adType}.
   */
  public void selectAllMachines(String adType) {
    allMachinesAdType = adType;
  }

  /**
   * Returns a client of the pool that addresses the queue or machine named by {@code -name}. A slot
   * name selects its machine.
   */
  public PoolClient connect() {
    if (names.size() > 1) {
      throw new CommandException("name one queue or machine, not " + String.join(" and ", names));
    }
    return connectToPool().at(names.isEmpty() ? "" : getMachineName(names.getFirst()));
  }

  /** An operation on one machine. {@code name} is empty for the local machine. */
  public interface MachineOperation {
    void run(PoolClient machine, String name) throws IOException;
  }

  /**
   * Runs {@code operation} for each named machine or slot, or for the local machine if none was
   * named. A rejection by one machine does not prevent the operation on the others. Returns the
   * exit status.
   */
  public int runOnEachMachine(MachineOperation operation) throws IOException {
    PoolClient pool = connectToPool();
    List<String> targetNames = allMachinesAdType.isEmpty() ? names : queryAllMachineNames(pool);
    if (allMachinesAdType.isEmpty() && names.size() <= 1) {
      String name = names.isEmpty() ? "" : names.getFirst();
      operation.run(pool.at(getMachineName(name)), name);
      return 0;
    }
    int exitStatus = 0;
    for (String name : targetNames) {
      try {
        operation.run(pool.at(getMachineName(name)), name);
      } catch (Refusal e) {
        context.printError(name + ": " + e.getMessage());
        exitStatus = 1;
      }
    }
    return exitStatus;
  }

  /** Sorts the local machine last, since requests to the others may be relayed through it. */
  private List<String> queryAllMachineNames(PoolClient pool) throws IOException {
    Set<String> machineNames = new LinkedHashSet<>();
    pool.manager()
        .query(
            allMachinesAdType,
            Query.where(Value.TRUE).select(List.of("Name")),
            ad -> machineNames.add(getMachineName(ad.getString(CommonAttributes.NAME, ""))));
    return machineNames.stream().sorted(Comparator.comparing(this::isLocalHost)).toList();
  }

  public static boolean isSlot(String name) {
    return name.matches("slot\\d+(_\\d+)?(@.*)?");
  }

  private static String getMachineName(String name) {
    return isSlot(name) ? name.replaceFirst("[^@]*@?", "") : name;
  }

  /** Returns a client of the pool that {@code -pool} names, or else of the configured pool. */
  public PoolClient connectToPool() {
    if (poolAddresses.size() > 1) {
      throw new CommandException("name one pool, not " + String.join(" and ", poolAddresses));
    } else if (!poolAddresses.isEmpty()
        && !(isConfiguredManager(poolAddresses.getFirst())
            && Files.exists(LocalSocket.getPath(getConfig())))) {
      return PoolClient.remote(poolAddresses.getFirst(), getConfig(), context.env());
    }
    try {
      return PoolClient.of(getConfig(), context.env());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean isConfiguredManager(String address) {
    String portSuffix = ":" + getConfig().integer("COLLECTOR_PORT");
    for (String configuredAddress : getConfig().getList("COLLECTOR_HOST")) {
      if (address.equalsIgnoreCase(configuredAddress)
          || address.equalsIgnoreCase(configuredAddress + portSuffix)
          || configuredAddress.equalsIgnoreCase(address + portSuffix)) {
        return true;
      }
    }
    return isLocalHost(
        address.endsWith(portSuffix)
            ? address.substring(0, address.length() - portSuffix.length())
            : address);
  }

  private boolean isLocalHost(String name) {
    return LocalRoleNames.isLoopback(name)
        || new LocalRoleNames(RoleNames.getHostName(getConfig()), "", "").hasHost(name);
  }
}
