package kuntur.pool;

import java.util.ArrayList;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.config.Config;

/** The names of a machine's roles. */
public final class RoleNames {
  private RoleNames() {}

  public static String getHostName(Config config) {
    return config.getString("FULL_HOSTNAME").orElse("localhost");
  }

  public static String getQueueName(Config config) {
    // Several users' pools may share a host.
    return config.getString("SCHEDD_NAME").isEmpty() && !config.getBoolean("CondorIsAdmin", true)
        ? config.expand("$(USERNAME)@") + getHostName(config)
        : getQualifiedName(config, "SCHEDD_NAME");
  }

  /** Returns the execute role's name, which follows the {@code @} in its slot names. */
  public static String getMachineName(Config config) {
    return getQualifiedName(config, "STARTD_NAME");
  }

  private static String getQualifiedName(Config config, String knob) {
    String host = getHostName(config);
    String name = config.getString(knob).orElse(host);
    return name.contains("@") || name.equals(host) ? name : name + "@" + host;
  }

  /** Returns a builder with the attributes that every role advertises. */
  public static ClassAd.Builder createDaemonAd(
      String type, String name, String host, String address) {
    return ClassAd.builder()
        .set(CommonAttributes.MY_TYPE, type)
        .set(CommonAttributes.NAME, name)
        .set(CommonAttributes.MACHINE, host)
        .set(CommonAttributes.MY_ADDRESS, address)
        .set(CommonAttributes.CONDOR_VERSION, CondorVersion.CONDOR)
        .set(CommonAttributes.CONDOR_PLATFORM, CondorVersion.PLATFORM);
  }

  /**
   * Returns the attributes that a knob such as {@code STARTD_ATTRS}, or its legacy {@code _EXPRS}
   * form, lists.
   *
   * @param prefixes the prefixes that the list and each value may have, such as {@code SLOT1_}; the
   *     last takes precedence
   */
  public static ClassAd readListedAttributes(Config config, String knob, List<String> prefixes) {
    ClassAd.Builder ad = ClassAd.builder();
    for (String listPrefix : prefixes) {
      for (String name : readListedNames(config, listPrefix + knob)) {
        prefixes.forEach(
            prefix -> config.expression(prefix + name).ifPresent(value -> ad.set(name, value)));
      }
    }
    return ad.build();
  }

  /** Returns the names in an {@code _ATTRS} knob and in its legacy {@code _EXPRS} form. */
  public static List<String> readListedNames(Config config, String knob) {
    List<String> names = new ArrayList<>(config.getList(knob));
    names.addAll(config.getList(knob.replace("_ATTRS", "_EXPRS")));
    return names;
  }

  /** The name of the execute role that has a slot. */
  public static String getMachineNameOfSlot(ClassAd slot) {
    return slot.getString(CommonAttributes.NAME, "").replaceFirst("^slot[\\d_]+@", "");
  }
}
