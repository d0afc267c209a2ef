package kuntur.classad.attributes;

/** Attribute names of security negotiation ads and token claims. */
public final class SecurityAttributes {
  public static final String AUTHENTICATION = "Authentication";
  public static final String AUTHORIZATION_SUCCEEDED = "AuthorizationSucceeded";
  public static final String AUTH_COMMAND = "AuthCommand";
  public static final String AUTH_METHODS = "AuthMethods";
  public static final String AUTH_METHODS_LIST = "AuthMethodsList";
  public static final String AUTH_REQUIRED = "AuthRequired";
  public static final String CRYPTO_METHODS = "CryptoMethods";
  public static final String CRYPTO_METHODS_LIST = "CryptoMethodsList";
  public static final String ECDH_PUBLIC_KEY = "ECDHPublicKey";
  public static final String ENACT = "Enact";
  public static final String ENCRYPTION = "Encryption";
  public static final String INTEGRITY = "Integrity";
  public static final String ISSUER_KEYS = "IssuerKeys";
  public static final String JWT_ALGORITHM = "alg";
  public static final String JWT_EXPIRATION = "exp";
  public static final String JWT_ID = "jti";
  public static final String JWT_ISSUED_AT = "iat";
  public static final String JWT_ISSUER = "iss";
  public static final String JWT_KEY_ID = "kid";
  public static final String JWT_SCOPE = "scope";
  public static final String JWT_SUBJECT = "sub";
  public static final String NEGOTIATED_SESSION = "NegotiatedSession";
  public static final String NEW_SESSION = "NewSession";
  public static final String NONCE = "Nonce";
  public static final String REMOTE_VERSION = "RemoteVersion";
  public static final String RETURN_CODE = "ReturnCode";
  public static final String SESSION_DURATION = "SessionDuration";
  public static final String SESSION_LEASE = "SessionLease";
  public static final String SID = "Sid";
  public static final String SUBSYSTEM = "Subsystem";
  public static final String TRIED_AUTHENTICATION = "TriedAuthentication";
  public static final String TRUST_DOMAIN = "TrustDomain";
  public static final String USE_SESSION = "UseSession";
  public static final String VALID_COMMANDS = "ValidCommands";

  private SecurityAttributes() {}
}
