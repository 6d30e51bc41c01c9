"""The Greenroom application. Its public interface is the `greenroom` command."""
