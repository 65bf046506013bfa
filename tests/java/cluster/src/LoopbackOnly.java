import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import javassist.ClassPool;
import javassist.CtClass;

/**
 * Makes a JVM bind to loopback where it asks for every interface. Hadoop hard-codes the wildcard
 * address for the shuffle and for the application master's servers, so no property can do this.
 */
public final class LoopbackOnly {
  /** Every Java socket, blocking or not, binds through this class. */
  private static final String NET = "sun.nio.ch.Net";

  public static void premain(String args, Instrumentation jvm) throws Exception {
    CtClass net = ClassPool.getDefault().get(NET);
    String type = "(Ljava/net/ProtocolFamily;Ljava/io/FileDescriptor;Ljava/net/InetAddress;I)V";
    String patch = "if ($3.isAnyLocalAddress()) $3 = java.net.InetAddress.getLoopbackAddress();";
    net.getMethod("bind", type).insertBefore(patch);
    jvm.redefineClasses(new ClassDefinition(Class.forName(NET), net.toBytecode()));
  }
}
