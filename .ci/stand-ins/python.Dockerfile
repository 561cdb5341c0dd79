# Debian's Python, with the certificates and pip settings of the host that builds it.
FROM senserank-stand-in-base
COPY pip.conf /etc/pip.conf
COPY certificates.pem /etc/ssl/host-certificates.pem
RUN ln --symbolic /usr/bin/python3 /usr/local/bin/python
