package kuntur.server.commands;

import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import kuntur.cedar.security.IdToken;
import kuntur.cedar.security.SigningKeys;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.config.Config;
import kuntur.config.Macro;
import kuntur.config.SecretRedactor;
import kuntur.pool.AccessLevel;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.NameLists;
import kuntur.pool.Refusal;
import kuntur.server.listener.CommandRegistry;

/** The commands of every service: pings, knob queries and token requests. */
public record DaemonCoreCommands(Config config) {
  private static final String INSTANCE_ID =
      UUID.randomUUID().toString().replace("-", "").substring(0, 16);

  public void register(CommandRegistry registry) {
    for (ServiceType service : ServiceType.values()) {
      CommandCodes.PING_BY_LEVEL.forEach((access, command) ->
          registry.registerCommonCommand(service, command, access, (_, _) -> {}));
      registry.registerCommonCommand(service, CommandCodes.NOP, AccessLevel.READ, (_, _) -> {});
      registry.registerCommonCommand(
          service,
          CommandCodes.QUERY_INSTANCE,
          AccessLevel.READ,
          (stream, _) -> stream.putBytes(Bytes.encode(INSTANCE_ID)).endMessage());
      registry.registerCommonCommand(
          service,
          CommandCodes.CONFIG_VALUE,
          AccessLevel.READ,
          (stream, _) -> handleConfigValue(config.forSubsystem(service.name()), stream));
      registry.registerCommonCommand(
          service,
          CommandCodes.PLAIN_CONFIG_VALUE,
          AccessLevel.READ,
          (stream, _) -> handlePlainConfigValue(config.forSubsystem(service.name()), stream));
      registry.registerCommonCommand(
          service,
          CommandCodes.FETCH_TOKEN,
          AccessLevel.READ,
          (stream, caller) -> stream.putAd(issueToken(stream.receiveAd(), caller)).endMessage());
    }
  }

  private static void handlePlainConfigValue(Config config, CedarStream stream) throws IOException {
    String name = stream.getString();
    stream.discardRestOfMessage();
    stream
        .putString(
            findDefinition(config, name).isPresent() ? getMaskedValue(config, name) : "Not defined")
        .endMessage();
  }

  private static Optional<Macro> findDefinition(Config config, String name) {
    return name.matches("[\\w.]+") ? config.findDefinition(name) : Optional.empty();
  }

  private static boolean isSecret(Config config, String name) {
    return SecretRedactor.isSecret(config.forSubsystem("MASTER"), name)
        || SecretRedactor.isSecret(config, name);
  }

  private static String getMaskedValue(Config config, String name) {
    return isSecret(config, name)
        ? SecretRedactor.REDACTED
        : SecretRedactor.redactPassword(config.getString(name).orElse(""));
  }

  private static void handleConfigValue(Config config, CedarStream stream) throws IOException {
    String name = stream.getString();
    stream.discardRestOfMessage();
    Optional<Macro> macro = findDefinition(config, name);
    if (name.equals("?names")) {
      for (String knobName : config.getAssignedNames()) {
        stream.putString(knobName);
      }
    } else if (macro.isPresent()) {
      stream
          .putString(getMaskedValue(config, name))
          .putString(
              name.toUpperCase(Locale.ROOT)
                  + " = "
                  + (isSecret(config, name)
                      ? SecretRedactor.REDACTED
                      : SecretRedactor.redactPassword(macro.get().value())));
      stream
          .putString(macro.get().line().file())
          .putString(config.findDefaultDefinition(name).map(Macro::value).orElse(""))
          .putString("0");
    } else {
      stream.putNullString();
    }
    stream.endMessage();
  }

  private ClassAd issueToken(ClassAd request, CallerIdentity caller) {
    if (!caller.hostNames().isEmpty() || caller.user().startsWith("<")) {
      throw new Refusal(
          ErrorCode.PERMISSION_DENIED,
          "only a user of the manager's machine can fetch a token. Run this there");
    } else if (!config.getBoolean("SEC_ENABLE_TOKEN_FETCH")) {
      throw new Refusal(
          ErrorCode.PERMISSION_DENIED,
          "SEC_ENABLE_TOKEN_FETCH is false. Ask the pool's administrator for a token");
    } else if (!request
        .getString(ProtocolAttributes.REQUESTED_KEY, SigningKeys.POOL_KEY_NAME)
        .equals(SigningKeys.POOL_KEY_NAME)) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "tokens are fetched only with the key " + SigningKeys.POOL_KEY_NAME);
    }
    long requestedSeconds = request.getLong(ProtocolAttributes.TOKEN_LIFETIME, -1);
    long maxSeconds = config.integer("SEC_ISSUED_TOKEN_EXPIRATION", -1);
    IdToken token =
        new SigningKeys(config)
            .issueToken(
                caller.user() + "@" + config.expand("$(UID_DOMAIN)"),
                SigningKeys.POOL_KEY_NAME,
                NameLists.getNames(request, ProtocolAttributes.LIMIT_AUTHORIZATION),
                maxSeconds > 0 && (requestedSeconds < 0 || requestedSeconds > maxSeconds)
                    ? maxSeconds
                    : requestedSeconds);
    return ClassAd.EMPTY.with(ProtocolAttributes.TOKEN, token.toSecretString());
  }
}
