package kuntur.config;

import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import org.jspecify.annotations.Nullable;

/** Macros that describe this machine and process. Each is detected on demand. */
final class DetectedMacros {
  private static final ConfigSourceCache FILES = new ConfigSourceCache(Path.of("/"), Map.of());
  private static final int KIB_PER_MIB = 1024;

  private static final int CAP_SYS_ADMIN = 21;

  private DetectedMacros() {}

  /** The value for a lower-case name, or null if it is not a detected one. */
  static @Nullable String detectValue(String key) {
    return switch (key) {
      case "detected_cpus", "detected_cores" -> Integer.toString(countLogicalCpus());
      case "detected_physical_cpus" -> Integer.toString(countPhysicalCores());
      case "detected_memory" -> Long.toString(getMemoryMib());
      case "arch" -> getArchitecture().equals("x86_64") ? "X86_64" : getArchitecture();
      case "uname_arch" -> getArchitecture();
      case "uname_opsys" -> System.getProperty("os.name");
      case "opsys", "opsyslegacy" -> System.getProperty("os.name").toUpperCase(Locale.ROOT);
      case "opsysname", "opsysshortname" -> getDistributionName();
      case "opsyslongname" -> readOsReleaseField("PRETTY_NAME");
      case "opsysmajorver" -> Integer.toString(getOsVersionComponent(0));
      case "opsysver" ->
          Integer.toString(getOsVersionComponent(0) * 100 + getOsVersionComponent(1));
      case "opsysandver" -> getDistributionName() + getOsVersionComponent(0);
      case "full_hostname" -> readFileOrEmpty("/proc/sys/kernel/hostname").trim();
      case "hostname" -> readFileOrEmpty("/proc/sys/kernel/hostname").trim().split("\\.", -1)[0];
      case "ip_address", "ipv4_address" -> findHostAddress(true, "127.0.0.1");
      case "ipv6_address" -> findHostAddress(false, "::1");
      case "username" -> System.getProperty("user.name");
      case "real_uid" -> readProcessStatusField("Uid:");
      case "real_gid" -> readProcessStatusField("Gid:");
      case "pid" -> readProcessStatusField("Pid:");
      case "ppid" -> readProcessStatusField("PPid:");
      case "condorisadmin" -> Boolean.toString(isRoot());
      case "tilde" -> getCondorHome();
      case "release_dir" -> System.getProperty("kuntur.home", "/usr");
      case "condor_version" -> MacroReader.LANGUAGE_VERSION;
      default -> null;
    };
  }

  static boolean isRoot() {
    return readProcessStatusField("Uid:").equals("0");
  }

  static boolean hasSysAdminCapability() {
    return new BigInteger("0" + readProcessStatusField("CapEff:"), 16).testBit(CAP_SYS_ADMIN);
  }

  /** Returns the home directory of the {@code condor} account, or "" if there is none. */
  static String getCondorHome() {
    String[] fields = readLabeledValue("/etc/passwd", "condor:").split(":", -1);
    return fields.length > 4 ? fields[4] : "";
  }

  private static int countLogicalCpus() {
    return Runtime.getRuntime().availableProcessors();
  }

  private static int countPhysicalCores() {
    Set<String> cores = new HashSet<>();
    String socket = "";
    for (String line : readFileOrEmpty("/proc/cpuinfo").split("\n", -1)) {
      if (line.startsWith("physical id")) {
        socket = line;
      } else if (line.startsWith("core id")) {
        cores.add(socket + line);
      }
    }
    return cores.isEmpty() ? countLogicalCpus() : Math.min(countLogicalCpus(), cores.size());
  }

  private static long getMemoryMib() {
    return Long.parseLong(getFirstToken(readLabeledValue("/proc/meminfo", "MemTotal:")))
        / KIB_PER_MIB;
  }

  private static String getArchitecture() {
    String arch = System.getProperty("os.arch");
    return arch.equals("amd64") ? "x86_64" : arch;
  }

  private static String getDistributionName() {
    String id = readOsReleaseField("ID");
    return switch (id) {
      case "" -> "LINUX";
      case "rhel" -> "RedHat";
      case "almalinux" -> "AlmaLinux";
      case "centos" -> "CentOS";
      case "amzn" -> "AmazonLinux";
      case "opensuse-leap" -> "openSUSE";
      default -> Character.toUpperCase(id.charAt(0)) + id.substring(1);
    };
  }

  private static int getOsVersionComponent(int index) {
    List<String> parts = DelimitedLists.split(readOsReleaseField("VERSION_ID"), ".");
    return index < parts.size() && parts.get(index).matches("\\d{1,6}")
        ? Integer.parseInt(parts.get(index))
        : 0;
  }

  private static String readOsReleaseField(String field) {
    return MacroCharacterClasses.unquote(readLabeledValue("/etc/os-release", field + "="));
  }

  private static String findHostAddress(boolean ipv4, String loopback) {
    try {
      for (NetworkInterface networkInterface :
          Collections.list(NetworkInterface.getNetworkInterfaces())) {
        for (InetAddress address : Collections.list(networkInterface.getInetAddresses())) {
          if (address instanceof Inet4Address == ipv4
              && !address.isLoopbackAddress()
              && !address.isLinkLocalAddress()) {
            return address.getHostAddress().split("%", -1)[0].replaceFirst("(:0){2,}:", "::");
          }
        }
      }
      return loopback;
    } catch (SocketException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String readProcessStatusField(String label) {
    return getFirstToken(readLabeledValue("/proc/self/status", label));
  }

  private static String getFirstToken(String text) {
    return text.substring(0, MacroCharacterClasses.findTokenEnd(text));
  }

  /** Returns the rest of the first line of {@code file} that starts with {@code label}, or "". */
  private static String readLabeledValue(String file, String label) {
    String text = "\n" + readFileOrEmpty(file) + "\n";
    int start = text.indexOf("\n" + label);
    return start < 0
        ? ""
        : text.substring(start + 1 + label.length(), text.indexOf('\n', start + 1)).trim();
  }

  private static String readFileOrEmpty(String file) {
    return FILES.exists(file) ? FILES.read(file) : "";
  }
}
