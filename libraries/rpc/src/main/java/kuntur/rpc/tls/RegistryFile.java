package kuntur.rpc.tls;

import static kuntur.rpc.codec.FieldCodecs.convertAll;

import com.google.protobuf.InvalidProtocolBufferException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kuntur.cedar.security.KeyFiles;
import kuntur.proto.RegistryProto;
import kuntur.proto.RegistryV1Proto.RegistryFileV1;

/** Reads and writes the manager's file of tokens and members, as {@code registry.proto} defines. */
final class RegistryFile {
  private static final int FORMAT_VERSION = 2;

  private RegistryFile() {}

  /** Reads {@code file}. If it has an earlier format, it is rewritten in the current one. */
  static MembershipRegistry.Contents readFile(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    try {
      RegistryProto.RegistryFile proto = RegistryProto.RegistryFile.parseFrom(bytes);
      int version = proto.getFormatVersion();
      if (version == FORMAT_VERSION) {
        return decodeContents(proto);
      } else if (version != 0) {
        throw new IOException(
            "%s has format %d, and this Kuntur reads formats up to %d. Run the version that wrote it"
                .formatted(file, version, FORMAT_VERSION));
      }
      MembershipRegistry.Contents contents =
          decodeFormat1(RegistryFileV1.parseFrom(bytes).getContents());
      writeFile(file, contents);
      return contents;
    } catch (InvalidProtocolBufferException e) {
      throw new IOException(file + " is corrupt. Restore it from a backup", e);
    }
  }

  /** Replaces {@code file} atomically. */
  static void writeFile(Path file, MembershipRegistry.Contents contents) throws IOException {
    var proto =
        RegistryProto.RegistryFile.newBuilder()
            .setFormatVersion(FORMAT_VERSION)
            .addAllRevokedSerials(contents.revokedSerials());
    for (MembershipRegistry.JoinTokenRecord token : contents.tokens()) {
      proto.addTokens(
          RegistryProto.JoinTokenRecord.newBuilder()
              .setId(token.id())
              .setSecretDigest(token.digest())
              .setExpiryEpochSeconds(token.expiryEpochSeconds())
              .setAdmitsQueues(token.admitsQueues())
              .setMachine(token.boundMachine())
              .setCertificateLifetimeSeconds(token.certificateLifetimeSeconds()));
    }
    for (CertificateIdentity member : contents.members()) {
      proto.addMembers(
          RegistryProto.CertificateIdentity.newBuilder()
              .setSerial(member.serial())
              .setIsManager(member.isManager())
              .setMachine(member.machine())
              .setQueue(member.queue()));
    }
    contents
        .expiriesBySerial()
        .forEach((serial, expiry) ->
            proto.addExpiries(
                RegistryProto.CertificateExpiry.newBuilder()
                    .setSerial(serial)
                    .setExpiryEpochSeconds(expiry)));
    KeyFiles.writeSecretFile(file, proto.build().toByteArray());
  }

  private static MembershipRegistry.Contents decodeContents(RegistryProto.RegistryFile proto) {
    Map<String, Long> expiries = new HashMap<>();
    proto
        .getExpiriesList()
        .forEach(expiry -> expiries.put(expiry.getSerial(), expiry.getExpiryEpochSeconds()));
    return new MembershipRegistry.Contents(
        convertAll(
            proto.getTokensList(),
            token ->
                new MembershipRegistry.JoinTokenRecord(
                    token.getId(),
                    token.getSecretDigest(),
                    token.getExpiryEpochSeconds(),
                    token.getAdmitsQueues(),
                    token.getMachine(),
                    token.getCertificateLifetimeSeconds())),
        convertAll(
            proto.getMembersList(),
            member ->
                new CertificateIdentity(
                    member.getSerial(),
                    member.getIsManager(),
                    member.getMachine(),
                    member.getQueue())),
        List.copyOf(proto.getRevokedSerialsList()),
        expiries);
  }

  private static MembershipRegistry.Contents decodeFormat1(RegistryFileV1.Contents proto)
      throws InvalidProtocolBufferException {
    RegistryFileV1.Contents.Expiries entries = proto.getExpiries();
    if (entries.getSerialsCount() != entries.getEpochSecondsCount()) {
      throw new InvalidProtocolBufferException("a certificate expiry is incomplete");
    }
    Map<String, Long> expiries = new HashMap<>();
    for (int i = 0; i < entries.getSerialsCount(); i++) {
      expiries.put(entries.getSerials(i), entries.getEpochSeconds(i));
    }
    return new MembershipRegistry.Contents(
        convertAll(
            proto.getTokens().getTokenList(),
            token ->
                new MembershipRegistry.JoinTokenRecord(
                    token.getId(),
                    token.getSecretDigest(),
                    token.getExpiryEpochSeconds(),
                    token.getAdmitsQueues(),
                    token.getMachine(),
                    token.getCertificateLifetimeSeconds())),
        convertAll(
            proto.getMembers().getMemberList(),
            member ->
                new CertificateIdentity(
                    member.getSerial(),
                    member.getIsManager(),
                    member.getMachine(),
                    member.getQueue())),
        List.copyOf(proto.getRevoked().getSerialsList()),
        expiries);
  }
}
