package kuntur.rpc.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/** The manager's record of tokens and members. A change is on disk before its method returns. */
public final class MembershipRegistry {
  /**
   * A join token. Only a digest of its secret is stored.
   *
   * @param boundMachine the only machine that it admits, once; empty for a reusable token
   * @param certificateLifetimeSeconds the lifetime of that machine's certificate; 0 for no expiry
   */
  public record JoinTokenRecord(
      String id,
      String digest,
      long expiryEpochSeconds,
      boolean admitsQueues,
      String boundMachine,
      long certificateLifetimeSeconds) {}

  /**
   * The role names that a machine requests; empty for a role that it will not run.
   *
   * @param mayRename whether a name that is in use is replaced rather than rejected
   */
  public record RequestedNames(String machine, String queue, boolean mayRename) {}

  /**
   * {@code expiriesBySerial} has the expiry, in epoch seconds, of each certificate that has one.
   */
  record Contents(
      List<JoinTokenRecord> tokens,
      List<CertificateIdentity> members,
      List<String> revokedSerials,
      Map<String, Long> expiriesBySerial) {}

  /** After this time even a machine whose clock is behind rejects an expired certificate. */
  private static final Duration MAX_CLOCK_SKEW = Duration.ofDays(1);

  private static final Pattern NAME_PATTERN = Pattern.compile("(?!local@)\\w[\\w.@-]{0,199}");

  private final Path file;
  private final InstantSource clock;
  private volatile Contents contents = new Contents(List.of(), List.of(), List.of(), Map.of());

  public MembershipRegistry(Path directory, InstantSource clock) throws IOException {
    this.clock = clock;
    file = directory.resolve("roster");
    if (Files.exists(file)) {
      contents = RegistryFile.readFile(file);
    }
  }

  /** Returns the tokens that have not expired. */
  public List<JoinTokenRecord> getTokens() {
    long now = clock.instant().getEpochSecond();
    return contents.tokens().stream().filter(token -> token.expiryEpochSeconds() > now).toList();
  }

  public List<CertificateIdentity> getMembers() {
    return contents.members();
  }

  /** Returns the serial numbers of the revoked certificates. */
  public List<String> getRevokedSerials() {
    return contents.revokedSerials();
  }

  public JoinToken createToken(String fingerprint, Duration lifetime, boolean admitsQueues)
      throws IOException {
    return createToken(fingerprint, lifetime, admitsQueues, "", Duration.ZERO);
  }

  /**
   * Creates a token that admits only {@code machine}, once. Its certificate expires after {@code
   * certificateLifetime}, so that it does not stay on the revocation list indefinitely.
   */
  public JoinToken createSingleUseToken(
      String fingerprint, Duration lifetime, String machine, Duration certificateLifetime)
      throws IOException {
    return createToken(fingerprint, lifetime, false, machine, certificateLifetime);
  }

  private synchronized JoinToken createToken(
      String fingerprint,
      Duration lifetime,
      boolean admitsQueues,
      String boundMachine,
      Duration certificateLifetime)
      throws IOException {
    JoinToken token = JoinToken.generate(fingerprint);
    long expiryEpochSeconds = clock.instant().plus(lifetime).getEpochSecond();
    saveContents(
        append(
            getTokens(),
            new JoinTokenRecord(
                token.id(),
                token.computeDigest(),
                expiryEpochSeconds,
                admitsQueues,
                boundMachine,
                certificateLifetime.toSeconds())),
        getMembers(),
        getRevokedSerials());
    return token;
  }

  /** Sets the unexpired single-use tokens of {@code machines} to expire after {@code lifetime}. */
  public synchronized void renewTokens(Set<String> machines, Duration lifetime) throws IOException {
    long expiryEpochSeconds = clock.instant().plus(lifetime).getEpochSecond();
    saveContents(
        getTokens().stream()
            .map(token ->
                machines.contains(token.boundMachine())
                    ? new JoinTokenRecord(
                        token.id(),
                        token.digest(),
                        expiryEpochSeconds,
                        token.admitsQueues(),
                        token.boundMachine(),
                        token.certificateLifetimeSeconds())
                    : token)
            .toList(),
        getMembers(),
        getRevokedSerials());
  }

  /** Revokes the single-use token of {@code machine}, if it has one. */
  public synchronized void revokeMachineToken(String machine) throws IOException {
    if (getTokens().stream().anyMatch(token -> token.boundMachine().equals(machine))) {
      saveContents(getTokensExcluding(machine), getMembers(), getRevokedSerials());
    }
  }

  private List<JoinTokenRecord> getTokensExcluding(String machine) {
    return getTokens().stream()
        .filter(token -> token.boundMachine().isEmpty() || !token.boundMachine().equals(machine))
        .toList();
  }

  public synchronized void revokeToken(String id) throws IOException {
    if (getTokens().stream().noneMatch(token -> token.id().equals(id))) {
      throw new Refusal(
          ErrorCode.NOT_FOUND, "there is no such token; kuntur token list shows their ids");
    }
    saveContents(
        getTokens().stream().filter(token -> !token.id().equals(id)).toList(),
        getMembers(),
        getRevokedSerials());
  }

  public JoinTokenRecord validateToken(JoinToken token) {
    return getTokens().stream()
        .filter(candidate ->
            candidate.id().equals(token.id())
                && MessageDigest.isEqual(
                    candidate.digest().getBytes(UTF_8), token.computeDigest().getBytes(UTF_8)))
        .findAny()
        .orElseThrow(() ->
            new Refusal(
                ErrorCode.UNAUTHENTICATED,
                "the token has expired, was revoked or is mistyped. Get a new one on the manager's machine with: kuntur token create"));
  }

  /** Records a new member. {@code isReservedName} matches the names of the manager's machine. */
  public synchronized CertificateIdentity addMember(
      JoinToken token, RequestedNames requestedNames, Predicate<String> isReservedName)
      throws IOException {
    JoinTokenRecord tokenRecord = validateToken(token);
    String boundMachine = tokenRecord.boundMachine();
    if (!boundMachine.isEmpty() && !boundMachine.equals(requestedNames.machine())) {
      throw new Refusal(
          ErrorCode.PERMISSION_DENIED,
          "the token admits only " + boundMachine + ". Get another with: kuntur token create");
    } else if (!tokenRecord.admitsQueues() && !requestedNames.queue().isEmpty()) {
      throw new Refusal(
          ErrorCode.PERMISSION_DENIED,
          "the token admits only execute machines. Get one for a queue with: kuntur token create");
    } else if (requestedNames.machine().isEmpty() && requestedNames.queue().isEmpty()) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT, "a machine must join as an execute machine, a queue or both");
    }
    Predicate<String> isTaken =
        isReservedName.or(name -> getMembers().stream().anyMatch(member -> member.hasName(name)));
    CertificateIdentity member =
        new CertificateIdentity(
            CertificateAuthority.generateSerial(),
            false,
            assignName(requestedNames.machine(), requestedNames.mayRename(), isTaken),
            assignName(requestedNames.queue(), requestedNames.mayRename(), isTaken));
    Map<String, Long> expiriesBySerial = new HashMap<>(contents.expiriesBySerial());
    if (tokenRecord.certificateLifetimeSeconds() > 0) {
      expiriesBySerial.put(
          member.serial(),
          clock.instant().getEpochSecond() + tokenRecord.certificateLifetimeSeconds());
    }
    saveContents(
        new Contents(
            getTokensExcluding(boundMachine),
            append(getMembers(), member),
            getRevokedSerials(),
            expiriesBySerial));
    return member;
  }

  /** Returns when the certificate of {@code member} expires, or empty if it never does. */
  public Optional<Instant> findCertificateExpiry(CertificateIdentity member) {
    return Optional.ofNullable(contents.expiriesBySerial().get(member.serial()))
        .map(Instant::ofEpochSecond);
  }

  private static String assignName(
      String requestedName, boolean mayRename, Predicate<String> isTaken) {
    if (requestedName.isEmpty()) {
      return requestedName;
    } else if (!NAME_PATTERN.matcher(requestedName).matches()) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "\""
              + requestedName
              + "\" cannot be a name. Use up to 200 letters, digits and ._@- and do not start with local@");
    } else if (!mayRename && isTaken.test(requestedName)) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          "the name "
              + requestedName
              + " is in use. Choose another with -name, or free it on the manager's machine with: kuntur machine revoke "
              + requestedName);
    }
    String name = requestedName;
    for (int number = 2; isTaken.test(name); number++) {
      name = "node" + number + "@" + requestedName;
    }
    return name;
  }

  public synchronized CertificateIdentity revokeMember(String name) throws IOException {
    CertificateIdentity member =
        getMembers().stream()
            .filter(candidate -> candidate.hasName(name))
            .findAny()
            .orElseThrow(() ->
                new Refusal(
                    ErrorCode.NOT_FOUND,
                    "no machine has joined as \""
                        + name
                        + "\"; kuntur machine list shows those that have"));
    saveContents(
        getTokens(),
        getMembers().stream().filter(candidate -> !candidate.equals(member)).toList(),
        append(getRevokedSerials(), member.serial()));
    return member;
  }

  private static <T> List<T> append(List<T> items, T item) {
    return Stream.concat(items.stream(), Stream.of(item)).toList();
  }

  private void saveContents(
      List<JoinTokenRecord> tokens, List<CertificateIdentity> members, List<String> revokedSerials)
      throws IOException {
    long cutoffEpochSeconds = clock.instant().minus(MAX_CLOCK_SKEW).getEpochSecond();
    Map<String, Long> expiriesBySerial = new HashMap<>(contents.expiriesBySerial());
    List<String> stillRevoked =
        revokedSerials.stream()
            .filter(serial ->
                expiriesBySerial.getOrDefault(serial, Long.MAX_VALUE) > cutoffEpochSeconds)
            .toList();
    Set<String> retainedSerials = new HashSet<>(stillRevoked);
    members.forEach(member -> retainedSerials.add(member.serial()));
    expiriesBySerial.keySet().retainAll(retainedSerials);
    saveContents(new Contents(tokens, members, stillRevoked, expiriesBySerial));
  }

  private void saveContents(Contents newContents) throws IOException {
    RegistryFile.writeFile(file, newContents);
    contents = newContents;
  }
}
