"""Local stand-ins for the outside services that Greenroom talks to."""
