package kuntur.server.listener;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import kuntur.cedar.wire.ServiceType;
import kuntur.config.Config;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.AccessLevel;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/**
 * The {@code ALLOW_} and {@code DENY_} rules of one service. The pool's own account has every
 * access level.
 */
final class AuthorizationPolicy {
  private final Map<AccessLevel, AccessList> allowLists = new EnumMap<>(AccessLevel.class);
  private final Map<AccessLevel, AccessList> denyLists = new EnumMap<>(AccessLevel.class);
  private final String domain;
  private final List<String> localHostNames;
  private final List<String> superUsers;

  AuthorizationPolicy(Config globalConfig, ServiceType service) {
    Config config = globalConfig.forSubsystem(service.name());
    for (AccessLevel access : AccessLevel.values()) {
      allowLists.put(access, readAccessList(config, "ALLOW_" + access.knobName, service));
      denyLists.put(access, readAccessList(config, "DENY_" + access.knobName, service));
    }
    domain = config.expand("$(UID_DOMAIN)");
    localHostNames =
        DelimitedLists.split(
            config.expand("localhost 127.0.0.1 ::1 $(HOSTNAME) $(FULL_HOSTNAME) $(IP_ADDRESS)"));
    superUsers = config.getList("QUEUE_SUPER_USERS");
  }

  private static AccessList readAccessList(Config config, String generalKnob, ServiceType service) {
    String serviceKnob = generalKnob + "_" + service.name();
    String knob = config.getList(serviceKnob).isEmpty() ? generalKnob : serviceKnob;
    AccessList list = new AccessList(knob, config.getList(knob));
    Optional<String> invalidEntry = list.findInvalidNetwork();
    if (invalidEntry.isPresent()) {
      throw config
          .createDiagnostic(
              knob, invalidEntry.get() + " is not a network", "write one like 10.1.0.0/16")
          .toException();
    }
    return list;
  }

  /**
   * Returns {@code caller}, as an administrator if it is a queue superuser, or throws a {@link
   * Refusal}.
   */
  CallerIdentity authorize(CallerIdentity caller, AccessLevel requiredAccess) {
    if (caller.isAdministrator()) {
      return caller;
    }
    String user = caller.user() + "@" + domain;
    boolean isLocal = caller.hostNames().isEmpty();
    List<String> hosts = isLocal ? localHostNames : caller.hostNames();
    // A higher access level implies the lower ones, so denying one level denies those above it.
    for (AccessList list :
        selectLists(denyLists, access -> access.compareTo(requiredAccess) <= 0)) {
      if (list.matches(user, hosts)) {
        throw new Refusal(
            ErrorCode.PERMISSION_DENIED,
            list.knob()
                + " denies access to "
                + user
                + ". Ask the pool's administrator to change it");
      }
    }
    AccessList allowList = requireNonNull(allowLists.get(requiredAccess));
    boolean isUnrestricted =
        allowList.entries().isEmpty() && requiredAccess != AccessLevel.ADMINISTER;
    if (!isUnrestricted
        && selectLists(allowLists, access -> access.compareTo(requiredAccess) >= 0).stream()
            .noneMatch(list -> list.matches(user, hosts))) {
      throw new Refusal(
          ErrorCode.PERMISSION_DENIED,
          user
              + " may not do that here. Ask the pool's administrator to do it, or to add you to "
              + allowList.knob());
    }
    return new CallerIdentity(
        caller.user(),
        isLocal && (superUsers.contains(caller.user()) || superUsers.contains(user)),
        caller.hostNames());
  }

  private static List<AccessList> selectLists(
      Map<AccessLevel, AccessList> lists, Predicate<AccessLevel> levelFilter) {
    return lists.entrySet().stream()
        .filter(entry -> levelFilter.test(entry.getKey()))
        .map(Map.Entry::getValue)
        .toList();
  }
}
